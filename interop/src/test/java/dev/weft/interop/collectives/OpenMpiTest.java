package dev.weft.interop.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.collectives.Bootstrap;
import dev.weft.collectives.Group;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Weft's ranks are threads, and make the same calls as Open MPI's processes. */
@Tag("extended")
class OpenMpiTest {
    private static final OpenMpi OPEN_MPI = new OpenMpi();

    @ParameterizedTest
    @ValueSource(ints = {2, 5, 8})
    void everyResultEqualsOpenMpis(int ranks, @TempDir Path folder) throws Exception {
        Plan plan = new Plan(ranks);
        List<Path> expected = OPEN_MPI.perform(plan, folder);

        assertThat(differences(plan, expected, "sm,self"))
                .as("in shared memory")
                .isEmpty();
        assertThat(differences(plan, expected, "tcp")).as("by messages").isEmpty();
    }

    private static List<Call> differences(Plan plan, List<Path> expected, String transports) throws Exception {
        Bootstrap.Allgather exchange = exchangeAmong(plan.ranks);
        Config config = Config.fromEnvironment().with("UCX_TLS", transports).with("UCX_NET_DEVICES", "lo");
        try (Context context = Context.open(config);
                ExecutorService threads = Executors.newFixedThreadPool(plan.ranks)) {
            List<Callable<List<Call>>> ranks = IntStream.range(0, plan.ranks)
                    .<Callable<List<Call>>>mapToObj(rank -> () -> {
                        try (Group group = Group.join(context, Bootstrap.by(exchange, rank, plan.ranks))) {
                            assertThat(group.sharesMemory()).isEqualTo(!transports.equals("tcp"));
                            return differences(plan, group, expected.get(rank));
                        }
                    })
                    .toList();
            List<Call> all = new ArrayList<>();
            for (Future<List<Call>> rank : threads.invokeAll(ranks)) {
                all.addAll(rank.get());
            }
            return all;
        }
    }

    /** Goes on after a difference, which the other ranks would otherwise see as this one's failure. */
    private static List<Call> differences(Plan plan, Group group, Path expected) throws IOException {
        List<Call> different = new ArrayList<>();
        try (InputStream results = Files.newInputStream(expected)) {
            for (Call call : plan.callsOf(group.rank())) {
                byte[] result =
                        call.perform(group, MemorySegment.ofArray(plan.data).asReadOnly());
                if (!Arrays.equals(result, results.readNBytes(result.length))) {
                    different.add(call);
                }
            }
            assertThat(results).isEmpty();
        }
        return different;
    }

    private static Bootstrap.Allgather exchangeAmong(int ranks) {
        Queue<byte[]> addresses = new ConcurrentLinkedQueue<>();
        Phaser arrivals = new Phaser(ranks);
        return own -> {
            addresses.add(own);
            arrivals.arriveAndAwaitAdvance();
            return List.copyOf(addresses);
        };
    }
}
