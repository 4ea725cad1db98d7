package dev.weft.bench.suites;

import static dev.weft.bench.suites.Cases.BOTH;
import static dev.weft.bench.suites.Cases.SHM;
import static dev.weft.bench.suites.Cases.TCP;
import static dev.weft.bench.suites.Cases.cases;
import static dev.weft.bench.suites.Cases.suite;

import dev.weft.bench.contender.BestOf;
import dev.weft.bench.contender.JavaContender;
import dev.weft.bench.contender.OpenMpi;
import dev.weft.bench.measure.Suite;
import dev.weft.bench.peer.CollectiveLibrary;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Collective operations of two ranks beside Open MPI's. */
final class CollectiveSuites {
    /** The usual turn would hold only two or three of the longest operations. */
    private static final Duration LONG_TURN = Duration.ofMillis(60);

    private CollectiveSuites() {}

    static List<Suite> all() {
        return List.of(suite(
                "collectives",
                JavaContender.of("Weft", new CollectiveLibrary()),
                new BestOf("Open MPI", List.of(OpenMpi.OB1, OpenMpi.UCX, OpenMpi.UCC)),
                Stream.of("allreduce_op", "broadcast_op", "all_to_all_op")
                        .flatMap(CollectiveSuites::casesOf)
                        .toArray(Cases[]::new)));
    }

    private static Stream<Cases> casesOf(String operation) {
        return Stream.of(
                cases(BOTH, operation, "8", "4K").target(1.2),
                cases(SHM, operation, "256K").target(2),
                cases(TCP, operation, "256K").target(1.5),
                cases(SHM, operation, "16M").turns(10, LONG_TURN).target(2),
                cases(TCP, operation, "16M").turns(10, LONG_TURN).target(1.5));
    }
}
