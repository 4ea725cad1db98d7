package dev.weft.failures;

import static dev.weft.failures.ProcessFixture.ask;
import static dev.weft.failures.ProcessFixture.await;
import static dev.weft.failures.ProcessFixture.config;
import static dev.weft.failures.ProcessFixture.count;
import static dev.weft.failures.ProcessFixture.eventually;
import static dev.weft.failures.ProcessFixture.launch;
import static dev.weft.failures.ProcessFixture.report;
import static dev.weft.failures.ProcessFixture.size;
import static dev.weft.testing.ChildJvm.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.testing.ChildJvm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Peers that die by SIGKILL. */
@Tag("extended")
class KillTest {
    @RegisterExtension
    final ProcessFixture fixture = new ProcessFixture();

    @Test
    void scenario5_killsAtRandomMomentsHarmNoOtherClient() {
        List<String> transports = List.of("mailbox", "tcp");
        ChildJvm server = fixture.start(ResourceUsage.withHeap(64, launch(PeerProcess.class, "mailbox,tcp")));
        String port = ask(server, "listen");
        List<ChildJvm> steady = transports.stream()
                .map(transport -> fixture.start(launch(Client.class, transport)))
                .toList();
        for (ChildJvm client : steady) {
            client.tell("load " + port + " 1 2000");
            client.expect("flowing");
        }
        ResourceUsage before = ResourceUsage.of(server);

        Random random = new Random(5);
        int kills = size(12, 200);
        int served = 0;
        for (int kill = 0; kill < kills; kill++) {
            try (ChildJvm victim =
                    launch(Client.class, transports.get(kill % 2)).start()) {
                victim.tell("load " + port + " 8 0");
                // A third die while they connect. The others first show that a new client is still served.
                boolean early = kill % 3 == 0;
                victim.expect(early ? "connecting" : "flowing");
                served += early ? 0 : 1;
                LockSupport.parkNanos(random.nextLong(100_000_000));
            }
        }

        int leastAccepted = served;
        eventually(() -> {
            long accepted = Long.parseLong(ask(server, "accepted")) - steady.size();
            assertThat(accepted).isGreaterThanOrEqualTo(leastAccepted);
            assertThat(Long.parseLong(ask(server, "failures"))).isEqualTo(accepted);
            assertThat(count(server, "endpoints")).isEqualTo(steady.size());
        });
        long echoes = 0;
        for (ChildJvm client : steady) {
            client.tell("accepted");
            echoes += Long.parseLong(client.expect("load:"));
        }
        eventually(() -> {
            assertThat(ResourceUsage.of(server).descriptors()).isEqualTo(before.descriptors());
            assertThat(List.of("activeRequests", "heldBytes", "buffersInUse"))
                    .allSatisfy(name -> assertThat(count(server, name)).as(name).isZero());
        });
        report(kills + " kills, " + ask(server, "failures") + " of them after the accept, beside " + echoes
                + " checked echoes; the server grew by "
                + ResourceUsage.of(server).minus(before));
    }

    @ProcessFixture.OnEachTransportWithFlag
    void scenario6_aHalfReceivedMessageFailsAndIsFreed(String transport, boolean posted) {
        // With the default budget, a message this long would use a rendezvous instead.
        Worker worker = fixture.context(config(transport).with("WEFT_RECEIVE_BUDGET", "1g"))
                .newWorker();
        ChildJvm sender = fixture.start(launch(Client.class, transport).setting("UCX_RNDV_THRESH", "inf"));
        Endpoint endpoint = ProcessFixture.accept(worker, sender);
        MemorySegment buffer = Arena.ofAuto().allocate(Client.HUGE);
        Request receive = posted ? worker.receive(buffer, 6) : null;

        sender.tell("huge");
        await(
                worker,
                () -> buffer.get(ValueLayout.JAVA_BYTE, 0) != 0
                        || worker.statistics().get("buffersInUse") > 0);
        sender.kill();
        await(worker, () -> !endpoint.status().isOk());

        assertThat(endpoint.status()).isEqualTo(Status.CONNECTION_RESET);
        if (posted) {
            assertThat(receive.awaitDone(PATIENCE)).isTrue();
            assertThat(receive.status()).isEqualTo(Status.CONNECTION_RESET);
        }
        assertThat(worker.statistics())
                .containsEntry("unexpectedMessages", 0L)
                .containsEntry("heldBytes", 0L)
                .containsEntry("buffersInUse", 0L);
    }

    @ProcessFixture.OnEachTransport
    void scenario7_aSleeperWakesWithTheDeath(String transport) {
        Worker worker = fixture.worker(transport);
        long longest = 0;
        int kills = size(1, 10);
        for (int kill = 0; kill < kills; kill++) {
            ChildJvm victim = fixture.start(launch(PeerProcess.class, transport));
            Endpoint endpoint = ProcessFixture.accept(worker, victim);
            victim.expect("connect:");
            CompletableFuture<Long> killedAt = CompletableFuture.supplyAsync(
                    () -> {
                        long now = System.nanoTime();
                        victim.kill();
                        return now;
                    },
                    CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS));

            await(worker, () -> !endpoint.status().isOk());
            long noticedAt = System.nanoTime();

            assertThat(endpoint.status()).isEqualTo(Status.CONNECTION_RESET);
            longest = Math.max(longest, noticedAt - killedAt.join());
        }
        assertThat(Duration.ofNanos(longest))
                .as("woken by the death, not by the deadline")
                .isLessThan(PATIENCE.dividedBy(2));
        report(transport + ": the slowest of " + kills + " deaths woke the sleeper after " + longest / 1000 + " us");
    }

    @Test
    void scenario8_peerErrorModeKeepsSharedMemoryAndSeesTheDeath_U22() {
        ChildJvm server = fixture.start(ChildJvm.of(PeerProcess.class));
        InetSocketAddress listener =
                new InetSocketAddress(ProcessFixture.ANY_PORT.getAddress(), Integer.parseInt(ask(server, "listen")));
        Worker worker = fixture.worker("all");
        Endpoint endpoint = worker.connect(listener, EndpointOptions.DEFAULT.withPeerErrorMode(true));
        List<Status> failures = new ArrayList<>();
        endpoint.onDisconnect(failures::add);
        new EchoProtocol(worker).exchange(endpoint, 100);
        assertThat(endpoint.lanes()).containsExactly("mailbox");
        Request unmatched = endpoint.sendSync(MemorySegment.NULL, 8);

        server.kill();
        await(worker, () -> unmatched.isDone() && !failures.isEmpty());

        assertThat(unmatched.status()).isEqualTo(Status.CONNECTION_RESET);
        assertThat(failures).containsExactly(Status.CONNECTION_RESET);
    }

    static final class Client extends PeerProcess {
        static final int HUGE = 64 << 20;

        public static void main(String[] arguments) {
            new Client().run();
        }

        @Override
        Object handleCommand(String[] words) {
            return switch (words[0]) {
                case "load" -> load(words[1], Integer.parseInt(words[2]), Long.parseLong(words[3]));
                case "huge" ->
                    endpoint.send(Arena.global().allocate(HUGE).fill((byte) 6), 6)
                            .status();
                default -> super.handleCommand(words);
            };
        }

        /** Has messages echoed until the next command, and returns their number. */
        private long load(String server, int burst, long pauseMicros) {
            EchoProtocol echo = new EchoProtocol(worker);
            IO.println("connecting");
            Endpoint echoing = connect(server);
            echo.exchange(echoing, 8);
            IO.println("flowing");
            while (!worker.await(this::hasCommand, Duration.ofNanos(1000 * pauseMicros))) {
                for (int count = 0; count < burst; count++) {
                    echo.exchange(echoing, echo.nextLength(EchoProtocol.MAX_LENGTH));
                }
            }
            return echo.count();
        }
    }
}
