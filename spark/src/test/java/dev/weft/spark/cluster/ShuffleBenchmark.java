package dev.weft.spark.cluster;

import java.io.IOException;
import java.nio.file.Path;

/** What {@code bin/bench shuffle} runs for each turn. It is here so that the benchmarks build without Spark. */
public final class ShuffleBenchmark {
    private ShuffleBenchmark() {}

    /** Takes this module's build folder and then {@link BenchmarkApplication}'s arguments. Prints {@code key=value}s. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        SparkSubmit.run(Path.of(arguments[0]), "BenchmarkApplication", arguments[1], arguments[2], arguments[3])
                .results()
                .forEach((key, value) -> System.out.println(key + "=" + value));
    }
}
