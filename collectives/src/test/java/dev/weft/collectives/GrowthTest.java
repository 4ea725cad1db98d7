package dev.weft.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Context;
import dev.weft.collectives.Call.Kind;
import dev.weft.collectives.Ranks.Layout;
import dev.weft.testing.ChildJvm;
import dev.weft.testing.Namespace;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts what each rank sends, which must grow as docs/collectives.md says. */
class GrowthTest {
    private static final long LONG = 512 << 10;

    @ParameterizedTest
    @ValueSource(ints = {4, 13})
    void messagesAndBytesGrowAsPromised(int size) {
        Ranks.run(size, Layout.SEPARATE_HOSTS, GrowthTest::checkGrowth);
    }

    private static MemorySegment bytes(long length) {
        return MemorySegment.ofArray(new byte[(int) length]);
    }

    private static void checkGrowth(Group group) {
        long size = group.size();
        long log = 64L - Long.numberOfLeadingZeros(size - 1);
        MemorySegment word = bytes(8);
        MemorySegment words = bytes(8 * size);
        MemorySegment vector = bytes(LONG / 8 / size * 8 * size);
        MemorySegment block = vector.asSlice(vector.byteSize() / size * group.rank(), vector.byteSize() / size);
        // A run of blocks that wraps around is two messages.
        check(group, log, 0, group::barrier);
        check(group, log, 8 * log, () -> group.broadcast(word, 1));
        check(group, 1, 8, () -> group.reduce(word, word, DataType.LONG, Reduction.SUM, 1));
        check(group, log, 8 * log, () -> group.allreduce(word, word, DataType.LONG, Reduction.SUM));
        check(group, 2, 8 * size, () -> group.gather(word, words, 1));
        check(group, log + 1, 8 * size, () -> group.scatter(words, word, 1));
        check(group, 2 * log, 8 * size, () -> group.allgather(word, words));
        check(group, size > 4 ? log : size, 8 * log * size / 2, () -> group.allToAll(words, words));
        check(group, 2 * log, LONG, () -> group.reduceScatter(vector, block, DataType.LONG, Reduction.SUM));
        check(group, 4 * log, 2 * LONG, () -> group.allreduce(vector, vector, DataType.LONG, Reduction.SUM));
        check(group, 4 * log, 2 * LONG, () -> group.reduce(vector, vector, DataType.LONG, Reduction.SUM, 1));
        check(group, 4 * log, 2 * LONG, () -> group.broadcast(vector, 1));
        if (!group.sharesMemory()) {
            assertThat(group.statistics().get("endpoints")).isLessThanOrEqualTo(2 * log);
        }
    }

    private static void check(Group group, long mostMessages, long mostBytes, Runnable operation) {
        Map<String, Long> before = group.statistics();
        operation.run();
        Map<String, Long> after = group.statistics();
        long[] sent = {
            after.get("messagesSent") - before.get("messagesSent"), after.get("bytesSent") - before.get("bytesSent")
        };
        group.allreduce(sent, Reduction.MAX);
        assertThat(sent[0]).as("the most messages of any rank").isBetween(1L, mostMessages);
        assertThat(sent[1]).as("the most bytes of any rank").isBetween(mostBytes / 16, mostBytes);
        if (group.rank() == 0 && group.size() > 100) {
            System.out.println("the busiest rank sent " + sent[0] + " messages and " + sent[1] + " bytes");
        }
    }

    @Test
    @Tag("extended")
    @Timeout(300)
    void twoHundredAndFiftySixRanksOnFourHostsFinishEveryOperation() {
        List<Namespace> hosts = new ArrayList<>();
        List<ChildJvm> processes = new ArrayList<>();
        try (Namespace hub = Namespace.create()) {
            hub.run("ip link add switch type bridge && ip link set switch up");
            for (int index = 0; index < Host.COUNT; index++) {
                hosts.add(hub.sibling());
                hub.link("link" + index, "10.2." + index + ".1/24", hosts.getLast(), "10.1.0." + (index + 1) + "/24");
                hub.run("ip link set link" + index + " master switch");
            }
            for (int index = 0; index < Host.COUNT; index++) {
                processes.add(ChildJvm.of(Host.class, Integer.toString(index))
                        .in(hosts.get(index))
                        .option("-Xmx1500m")
                        .option("-XX:TieredStopAtLevel=1")
                        .start());
            }
            for (String stage : List.of("joined", "counted", "shared")) {
                processes.forEach(process -> process.expect(stage));
            }
            processes.forEach(process ->
                    assertThat(process.awaitExit()).as(process::output).isZero());
            System.out.print(processes.getFirst().output());
        } finally {
            processes.forEach(ChildJvm::close);
            hosts.forEach(Namespace::close);
        }
    }

    /** Runs 64 ranks: first as if each had a host of its own, and then with a leader for each real one. */
    static final class Host {
        static final int COUNT = 4;
        static final int RANKS = 64;

        public static void main(String[] arguments) {
            int first = RANKS * Integer.parseInt(arguments[0]);
            try (Context context = Context.open()) {
                Ranks.inParallel(RANKS, index -> {
                    int rank = first + index;
                    Bootstrap bootstrap = Bootstrap.at(
                            new InetSocketAddress(InetAddress.ofLiteral("10.1.0.1"), 7000), rank, COUNT * RANKS);
                    try (Group group = new Group(Joining.join(context, false, bootstrap, Tuning.DEFAULT, rank))) {
                        report(index, "joined");
                        checkGrowth(group);
                        report(index, "counted");
                        tryEach(group);
                    }
                    try (Group group = Group.join(context, bootstrap)) {
                        assertThat(group.sharesMemory()).isTrue();
                        tryEach(group);
                        report(index, "shared");
                    }
                });
            }
        }

        private static void tryEach(Group group) {
            for (Kind kind : Kind.values()) {
                // With equal blocks no rank needs an endpoint to every other.
                new Trial(group, kind, 1, 4000, kind != Kind.ALL_TO_ALL).run();
            }
        }

        private static void report(int index, String stage) {
            if (index == 0) {
                System.out.println(stage);
            }
        }
    }
}
