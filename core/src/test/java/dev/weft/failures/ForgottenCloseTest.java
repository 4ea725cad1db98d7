package dev.weft.failures;

import static dev.weft.failures.Trial.ask;
import static dev.weft.failures.Trial.eventually;
import static dev.weft.failures.Trial.launch;
import static dev.weft.testing.ChildJvm.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.testing.ChildJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Contexts that become unreachable without being closed. */
class ForgottenCloseTest {
    @RegisterExtension
    final Trial trial = new Trial();

    @Trial.OnEachTransport
    void descriptorsAndMappingsComeBack(String transport) {
        ChildJvm child = trial.start(launch(Forgetful.class, transport));
        long before = Usage.of(child).descriptors();
        ask(child, "use 10");

        eventually(() -> {
            assertThat(Usage.of(child).descriptors()).isEqualTo(before);
            assertThat(ask(child, "mappings")).isEqualTo("0");
        });
    }

    @Trial.OnEachTransport
    void anEndpointAloneKeepsItsWorkerAndThenThePeerSeesAReset(String transport) {
        Worker worker = trial.worker(transport);
        ChildJvm child = trial.start(launch(Forgetful.class, transport));
        Endpoint endpoint = Trial.accept(worker, child);
        eventually(() -> {
            worker.await(() -> false, Duration.ofMillis(10));
            assertThat(child.output()).contains("connect:");
        });
        Usage.of(child);
        Usage.of(child);
        ask(child, "sendAndForget");

        eventually(() -> {
            Usage.of(child);
            worker.await(() -> !endpoint.status().isOk(), Duration.ofMillis(10));
            assertThat(endpoint.status()).isEqualTo(Status.CONNECTION_RESET);
        });
        long[] word = new long[1];
        worker.receive(MemorySegment.ofArray(word), 7).await(PATIENCE);
        assertThat(word).containsExactly(42);
    }

    static final class Forgetful extends Peer {
        public static void main(String[] arguments) {
            new Forgetful().run();
        }

        @Override
        Object obey(String[] words) {
            return switch (words[0]) {
                case "use" -> {
                    for (int count = Integer.parseInt(words[1]); count > 0; count--) {
                        use();
                    }
                    yield "done";
                }
                case "connect" -> {
                    endpoint = connect(Context.open().newWorker(), words[1]);
                    yield endpoint.flush().await(PATIENCE).status();
                }
                case "sendAndForget" -> {
                    Endpoint last = endpoint;
                    endpoint = null;
                    yield last.send(MemorySegment.ofArray(new long[] {42}), 7)
                            .await(PATIENCE)
                            .status();
                }
                case "mappings" -> mappings();
                default -> super.obey(words);
            };
        }

        /** Leaves handlers that refer to their worker, lanes, a request unanswered and a call that is half made. */
        private static void use() {
            Context context = Context.open();
            Worker server = context.newWorker();
            Worker client = context.newWorker();
            Echo.serve(server);
            List<ConnectionRequest> unanswered = new ArrayList<>();
            client.connect(server.listen(Trial.ANY_PORT, unanswered::add).address());
            List<Endpoint> endpoints = List.of(
                    client.connect(server.listen(Trial.ANY_PORT, server::accept).address()),
                    client.connect(server.address()));
            endpoints.forEach(endpoint -> endpoint.send(MemorySegment.ofArray(new byte[100]), 1));
            while (unanswered.isEmpty() || server.statistics().get("unexpectedMessages") < endpoints.size()) {
                server.progress();
                client.progress();
            }
            CompletableFuture.runAsync(
                            () -> server.await(() -> false, Duration.ofMillis(20)), Thread::startVirtualThread)
                    .join();
            client.connect(server.address());
        }

        private static long mappings() {
            try {
                return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .filter(line -> line.contains("weft-mailbox"))
                        .count();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}
