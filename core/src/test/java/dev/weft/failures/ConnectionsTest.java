package dev.weft.failures;

import static dev.weft.failures.ProcessFixture.ask;
import static dev.weft.failures.ProcessFixture.count;
import static dev.weft.failures.ProcessFixture.eventually;
import static dev.weft.failures.ProcessFixture.launch;
import static dev.weft.failures.ProcessFixture.report;
import static dev.weft.failures.ProcessFixture.size;
import static dev.weft.failures.ResourceUsage.MIB;
import static dev.weft.testing.ChildJvm.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ByteStream;
import dev.weft.Endpoint;
import dev.weft.testing.ChildJvm;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Many connections: one after another, all at once, and in both directions at the same time. */
@Tag("extended")
class ConnectionsTest {
    @RegisterExtension
    final ProcessFixture fixture = new ProcessFixture();

    @ProcessFixture.OnEachTransportWithFlag
    void connectingAndClosingLeavesMemoryAndDescriptorsFlat(String transport, boolean byListener) {
        ChildJvm server = fixture.start(ResourceUsage.withHeap(32, launch(PeerProcess.class, transport)));
        ChildJvm client = fixture.start(ResourceUsage.withHeap(32, launch(Client.class, transport)));
        String target = ask(server, byListener ? "listen" : "address");
        ask(client, "churn " + target + " 300");
        Map<ChildJvm, ResourceUsage> before = Map.of(server, settledUsage(server), client, settledUsage(client));

        int rounds = size(1_000, 10_000);
        for (int done = 0; done < rounds; done += 1_000) {
            ask(client, "churn " + target + " 1000");
        }

        for (ChildJvm side : List.of(server, client)) {
            eventually(() -> {
                ResourceUsage growth = settledUsage(side).minus(before.get(side));
                assertThat(growth.descriptors()).as("descriptors").isNotPositive();
                assertThat(growth.heap()).as("heap").isLessThan(MIB / 2);
                assertThat(growth.resident()).as("resident").isLessThan(16 * MIB);
                report("%s, by %s, %d rounds: the %s grew by %s"
                        .formatted(
                                transport,
                                byListener ? "listener" : "address",
                                rounds,
                                side.equals(server) ? "server" : "client",
                                growth));
            });
        }
    }

    @Test
    void oneWorkerServesThousandsOfTcpEndpoints() {
        ChildJvm server = fixture.start(ResourceUsage.withHeap(128, launch(PeerProcess.class, "tcp")));
        ChildJvm client = fixture.start(launch(Client.class, "tcp"));
        String port = ask(server, "listen");
        ResourceUsage before = ResourceUsage.of(server);
        int endpoints = size(500, 5_000);

        ask(client, "crowd " + port + " " + endpoints);

        ResourceUsage growth = ResourceUsage.of(server).minus(before);
        assertThat(count(server, "endpoints")).isEqualTo(endpoints);
        assertThat(growth.descriptors()).isBetween((long) endpoints, endpoints + 4L);
        assertThat(growth.heap() + growth.resident()).isLessThan(16 * MIB + endpoints * 16L * 1024);
        client.kill();
        eventually(() -> assertThat(ask(server, "failures")).isEqualTo(Integer.toString(endpoints)));
        eventually(() -> assertThat(ResourceUsage.of(server).minus(before).descriptors())
                .isLessThanOrEqualTo(growth.descriptors() - endpoints));
        report(endpoints + " TCP endpoints cost their server " + growth);
    }

    @ProcessFixture.OnEachTransport
    void scenario13_crossedConnectsKeepEveryStreamApartAndLeaveNoSocket_E4(String transport) {
        List<ChildJvm> ranks = Stream.generate(() -> fixture.start(launch(Client.class, transport)))
                .limit(size(4, 8))
                .toList();
        String addresses = ranks.stream().map(rank -> ask(rank, "address")).collect(Collectors.joining(" "));
        List<Long> sockets = ranks.stream().map(ChildJvm::socketCount).toList();

        for (int round = 0; round < size(20, 200); round++) {
            for (int rank = 0; rank < ranks.size(); rank++) {
                ranks.get(rank).tell("cross " + round + " " + rank + " " + addresses);
            }
            ranks.forEach(
                    rank -> assertThat(rank.expect("cross:")).isEqualTo(Integer.toString(2 * (ranks.size() - 1))));
        }

        eventually(() -> assertThat(ranks.stream().map(ChildJvm::socketCount)).isEqualTo(sockets));
    }

    private static ResourceUsage settledUsage(ChildJvm peer) {
        eventually(() -> assertThat(count(peer, "endpoints")).as("endpoints").isZero());
        return ResourceUsage.of(peer);
    }

    static final class Client extends PeerProcess {
        private static final int MESSAGES = 4;
        private final EchoProtocol echo = new EchoProtocol(worker);

        public static void main(String[] arguments) {
            new Client().run();
        }

        @Override
        Object handleCommand(String[] words) {
            return switch (words[0]) {
                case "churn" -> connectAndClose(words[1], Integer.parseInt(words[2]));
                case "crowd" -> connectMany(words[1], Integer.parseInt(words[2]));
                case "cross" ->
                    connectToAllRanks(
                            Integer.parseInt(words[1]),
                            Integer.parseInt(words[2]),
                            List.of(words).subList(3, words.length));
                default -> super.handleCommand(words);
            };
        }

        private long connectAndClose(String target, int rounds) {
            for (int round = 0; round < rounds; round++) {
                Endpoint server = connect(target);
                echo.exchange(server, echo.nextLength(64 * 1024));
                server.close().await(PATIENCE);
            }
            return echo.count();
        }

        private long connectMany(String target, int count) {
            List<Endpoint> connectMany =
                    Stream.generate(() -> connect(target)).limit(count).toList();
            worker.flush().await(PATIENCE);
            for (int pass = 0; pass < 3; pass++) {
                connectMany.forEach(server -> echo.exchange(server, echo.nextLength(64 * 1024)));
            }
            return echo.count();
        }

        /** Opens two endpoints to each other rank, and returns how many streams delivered the expected bytes. */
        private int connectToAllRanks(int round, int rank, List<String> addresses) {
            Map<Endpoint, int[]> expected = new LinkedHashMap<>();
            for (int slot = 0; slot < 2 * addresses.size(); slot++) {
                int other = slot / 2;
                if (other != rank) {
                    Endpoint crossing = connect(addresses.get(other));
                    int[] words = words(round, rank, other, slot % 2);
                    for (int word : words) {
                        crossing.stream().send(MemorySegment.ofArray(new int[] {word}));
                    }
                    expected.put(crossing, words(round, other, rank, slot % 2));
                }
            }
            int right = 0;
            for (Map.Entry<Endpoint, int[]> entry : expected.entrySet()) {
                ByteStream stream = entry.getKey().stream();
                int[] words = new int[MESSAGES];
                stream.receiveFully(MemorySegment.ofArray(words)).await(PATIENCE);
                right += Arrays.equals(words, entry.getValue()) && stream.available() == 0 ? 1 : 0;
            }
            expected.keySet().stream().map(Endpoint::close).toList().forEach(close -> close.await(PATIENCE));
            return right;
        }

        private static int[] words(int round, int from, int to, int stream) {
            return IntStream.range(0, MESSAGES)
                    .map(index -> round << 16 | from << 12 | to << 8 | stream << 4 | index)
                    .toArray();
        }
    }
}
