package dev.weft.cli.perftest;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.cli.Outcome;
import dev.weft.cli.Program;
import dev.weft.collectives.Bootstrap;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CollectivesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void everyTestVerifiesAndOnlyOneRankReports(Collective test) throws Exception {
        Parameters parameters = ParameterBlockTest.parse("-s 1028 -n 7 -w 0 --verify -t " + test.label());
        List<Result> reported = new CopyOnWriteArrayList<>();
        Report report = new Report() {
            @Override
            public void endCase(Case ended, List<Result> results) {
                reported.addAll(results);
            }
        };
        int size = 3;
        List<byte[]> cards = new CopyOnWriteArrayList<>();
        Phaser arrivals = new Phaser(size);
        Bootstrap.Allgather exchange = own -> {
            cards.add(own);
            arrivals.arriveAndAwaitAdvance();
            return cards;
        };
        List<Callable<Object>> ranks = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            CollectiveSession session =
                    new CollectiveSession(test, parameters, Bootstrap.by(exchange, rank, size), report);
            ranks.add(Executors.callable(() -> session.run(List.of())));
        }
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            for (Future<Object> rank : threads.invokeAll(ranks, 100, TimeUnit.SECONDS)) {
                rank.get();
            }
        } finally {
            arrivals.forceTermination();
        }

        assertThat(reported).singleElement().extracting(Result::iterations).isEqualTo(7L);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"BARRIER", "BROADCAST"})
    void findsEachWrongByteAndAStaleResult(Collective test) {
        CollectivePayload payload =
                new CollectivePayload(test, 16, 0, 1, length -> MemorySegment.ofArray(new byte[(int) length]));
        payload.fill(5);
        payload.receive.copyFrom(payload.send);
        payload.check(5, 0);

        assertThatThrownBy(() -> payload.check(6, 0)).hasMessageContaining("of iteration 6 at rank 0");
        for (int position = 0; position < 16; position++) {
            payload.receive.copyFrom(payload.send);
            payload.receive.set(JAVA_BYTE, position, (byte) ~payload.send.get(JAVA_BYTE, position));
            assertThatThrownBy(() -> payload.check(5, 0)).hasMessageContaining("instead of");
        }
    }

    @Test
    void startsItsRanksAndPrintsOneUnlabelledReport() throws Exception {
        try (Program run =
                Program.weft(folder, Map.of(), "perftest --ranks 2 -t allreduce -n 20 -w 0 -f -v --verify")) {
            Outcome outcome = run.await();

            assertThat(Batches.firstWords(outcome.lines())).containsExactly("iterations", "20");
            assertThat(outcome.err()).isEmpty();
        }
    }

    @Test
    void joinsUnderAnotherLauncherAndNoticesDifferentOptions() throws Exception {
        Files.writeString(folder.resolve("mpirun"), """
                export OMPI_COMM_WORLD_RANK=$WEFTRUN_RANK OMPI_COMM_WORLD_SIZE=$WEFTRUN_SIZE
                unset WEFTRUN_RANK WEFTRUN_SIZE
                exec "$@" -n 1$OMPI_COMM_WORLD_RANK
                """);
        List<String> command = Program.weftCommand("run -n 2 sh mpirun");
        command.addAll(Program.weftCommand("perftest -t barrier"));
        try (Program run = new Program(folder, Map.of(), command)) {
            assertThat(run.await().complaint()).contains("the ranks differ");
        }
    }

    @Test
    @Tag("extended")
    void theRanksWarmUpTogether() throws Exception {
        try (Program run =
                Program.weft(folder, Map.of("UCX_TLS", "tcp"), "perftest --ranks 3 -t scatter -n 20 --verify")) {
            assertThat(run.await().lines().getLast()).matches("Final: +20 .*");
        }
    }

    @Test
    @Tag("extended")
    void aKilledRankIsNamed() throws Exception {
        try (Program run = Program.weft(folder, Map.of(), "perftest --ranks 2 -t alltoall -n 0 -w 0")) {
            run.awaitOutput("latency");
            run.handle().children().findFirst().orElseThrow().destroyForcibly();

            assertThat(run.await().err())
                    .containsPattern("rank \\d failed with status")
                    .doesNotContain("\tat ");
        }
    }

    @Test
    @Tag("extended")
    void theRanksEndWithAKilledLauncher() throws Exception {
        try (Program run = Program.weft(folder, Map.of(), "perftest --ranks 2 -t barrier -n 0 -w 0")) {
            run.awaitOutput("latency");
            List<ProcessHandle> ranks = run.handle().children().toList();
            try {
                run.handle().destroyForcibly();

                for (ProcessHandle rank : ranks) {
                    assertThat(rank.onExit().get(100, TimeUnit.SECONDS).isAlive())
                            .isFalse();
                }
            } finally {
                ranks.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }
}
