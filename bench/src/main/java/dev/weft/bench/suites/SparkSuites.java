package dev.weft.bench.suites;

import static dev.weft.bench.suites.Cases.BOTH;
import static dev.weft.bench.suites.Cases.SHM;
import static dev.weft.bench.suites.Cases.TCP;
import static dev.weft.bench.suites.Cases.cases;
import static dev.weft.bench.suites.Cases.suite;

import dev.weft.bench.contender.SparkContender;
import dev.weft.bench.contender.Transport;
import dev.weft.bench.measure.Metric;
import dev.weft.bench.measure.Suite;
import java.time.Duration;
import java.util.List;

/** Weft's shuffle manager and allreduce beside what Spark has. */
final class SparkSuites {
    private static final Metric FETCH = Metric.millis("fetch");
    private static final Metric WAIT = Metric.millis("wait");
    private static final Metric JOB = Metric.millis("job");
    private static final Duration TURN = Duration.ofMillis(400);

    private SparkSuites() {}

    static List<Suite> all() {
        return List.of(shuffle(), sum());
    }

    /** The size is that of a vector. */
    private static Suite sum() {
        return suite(
                "spark-sum",
                new SparkContender("Weft", "SumBenchmark", true),
                new SparkContender("Spark", "SumBenchmark", false),
                cases(BOTH, "spark_sum", "64M").turns(10, TURN).metric(JOB).target(5),
                cases(BOTH, "spark_sums", "64M")
                        .turns(2, TURN.multipliedBy(10))
                        .metric(Metric.millis("iteration"))
                        .target(5));
    }

    private static Suite shuffle() {
        Cases whole = cases(BOTH, "spark_whole", "256M").turns(6, TURN);
        return suite(
                "shuffle",
                new SparkContender("Weft", "ShuffleBenchmark", true),
                new SparkContender("Spark", "ShuffleBenchmark", false),
                small(SHM).target(2),
                small(TCP).target(1.4),
                small(BOTH).metric(WAIT).target(1),
                large(SHM).target(2),
                large(TCP).target(1.4),
                large(BOTH).metric(WAIT).target(1),
                whole.metric(FETCH),
                whole.metric(JOB));
    }

    /** The size is that of a block. */
    private static Cases small(List<Transport> transports) {
        return cases(transports, "spark_small", "2K").turns(10, TURN).metric(FETCH);
    }

    /** The size is that of the shuffle. */
    private static Cases large(List<Transport> transports) {
        return cases(transports, "spark_large", "1G").turns(10, TURN).metric(FETCH);
    }
}
