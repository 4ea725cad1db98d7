package dev.weft.failures;

import static dev.weft.failures.ProcessFixture.ask;
import static dev.weft.failures.ProcessFixture.eventually;
import static dev.weft.failures.ProcessFixture.launch;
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
    final ProcessFixture fixture = new ProcessFixture();

    @ProcessFixture.OnEachTransport
    void descriptorsAndMappingsComeBack(String transport) {
        ChildJvm child = fixture.start(launch(LeakingPeer.class, transport));
        long before = ResourceUsage.of(child).descriptors();
        ask(child, "use 10");

        eventually(() -> {
            assertThat(ResourceUsage.of(child).descriptors()).isEqualTo(before);
            assertThat(ask(child, "mappings")).isEqualTo("0");
        });
    }

    @ProcessFixture.OnEachTransport
    void anEndpointAloneKeepsItsWorkerAndThenThePeerSeesAReset(String transport) {
        Worker worker = fixture.worker(transport);
        ChildJvm child = fixture.start(launch(LeakingPeer.class, transport));
        Endpoint endpoint = ProcessFixture.accept(worker, child);
        eventually(() -> {
            worker.await(() -> false, Duration.ofMillis(10));
            assertThat(child.output()).contains("connect:");
        });
        ResourceUsage.of(child);
        ResourceUsage.of(child);
        ask(child, "sendAndForget");

        eventually(() -> {
            ResourceUsage.of(child);
            worker.await(() -> !endpoint.status().isOk(), Duration.ofMillis(10));
            assertThat(endpoint.status()).isEqualTo(Status.CONNECTION_RESET);
        });
        long[] word = new long[1];
        worker.receive(MemorySegment.ofArray(word), 7).await(PATIENCE);
        assertThat(word).containsExactly(42);
    }

    static final class LeakingPeer extends PeerProcess {
        public static void main(String[] arguments) {
            new LeakingPeer().run();
        }

        @Override
        Object handleCommand(String[] words) {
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
                default -> super.handleCommand(words);
            };
        }

        /**
         * Leaves behind lanes, handlers that refer to their worker, an unanswered connection request and a half-made
         * control connection.
         */
        private static void use() {
            Context context = Context.open();
            Worker server = context.newWorker();
            Worker client = context.newWorker();
            EchoProtocol.serve(server);
            List<ConnectionRequest> unanswered = new ArrayList<>();
            client.connect(
                    server.listen(ProcessFixture.ANY_PORT, unanswered::add).address());
            List<Endpoint> endpoints = List.of(
                    client.connect(server.listen(ProcessFixture.ANY_PORT, server::accept)
                            .address()),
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
