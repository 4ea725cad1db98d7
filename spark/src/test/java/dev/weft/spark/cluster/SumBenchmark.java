package dev.weft.spark.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What {@code bin/bench spark-sum} runs for each contender. */
public final class SumBenchmark {
    /** Spark's own way adds and copies the vectors in the driver, which therefore gets the full JIT and a large heap. */
    private static final List<String> DRIVER_OPTIONS =
            List.of("--driver-memory", "2g", "--driver-java-options", "-Xms2g");

    private SumBenchmark() {}

    /** Takes this module's build folder and then {@link SumApplication}'s arguments. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        SparkSubmit.runInteractively(
                Path.of(arguments[0]), DRIVER_OPTIONS, "SumApplication", arguments[1], arguments[2]);
    }
}
