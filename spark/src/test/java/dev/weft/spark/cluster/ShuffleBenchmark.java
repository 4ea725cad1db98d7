package dev.weft.spark.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What {@code bin/bench shuffle} runs for each contender. It is here so that the benchmarks build without Spark. */
public final class ShuffleBenchmark {
    private ShuffleBenchmark() {}

    /** Takes this module's build folder and then {@link BenchmarkApplication}'s arguments. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        SparkSubmit.runInteractively(
                Path.of(arguments[0]), List.of(), "BenchmarkApplication", arguments[1], arguments[2]);
    }
}
