package dev.weft.bench.contender;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A running Spark cluster. Its driver is among weft-spark's test classes, so that this module builds without Spark. */
final class SparkApplication implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    /** The JIT is never quiet in Spark, so each operation gets a fixed number of turns before it is timed. */
    private static final Map<String, Integer> WARM_UP_TURNS =
            Map.of("spark_small", 40, "spark_large", 40, "spark_whole", 10, "spark_sum", 15, "spark_sums", 1);

    private final boolean usesWeft;
    private final ChildProcess driver;
    private final Set<String> warmCommands = new HashSet<>();
    private boolean isWarmingUp;

    SparkApplication(String name, String mainClass, boolean usesWeft, Transport transport, Testbed testbed)
            throws IOException {
        this.usesWeft = usesWeft;
        Path target = testbed.checkout().resolve("spark/target");
        List<String> command = List.of(
                "taskset",
                "-c",
                testbed.clientProcessor() + "," + testbed.serverProcessor(),
                JavaContender.JAVA,
                "-cp",
                target.resolve("test-classes").toString(),
                "dev.weft.spark.cluster." + mainClass,
                target.toString(),
                Boolean.toString(usesWeft),
                transport == Transport.TCP ? "tcp" : "all");
        driver = new ChildProcess(name + " " + transport.id() + " driver", command, Map.of(), testbed);
    }

    /** Starts the warm-up if this is the first run of an operation and a size. Both contenders warm up at once. */
    void startWarmUp(Workload workload) throws IOException {
        isWarmingUp = warmCommands.add(command(workload));
        if (isWarmingUp) {
            driver.tell(command(workload) + " " + WARM_UP_TURNS.getOrDefault(workload.operation(), 1));
        }
    }

    void finishWarmUp() throws IOException, InterruptedException {
        if (isWarmingUp) {
            answer();
            driver.tell("totals");
            if ((answer().getOrDefault("bytesThroughWeft", 0.0) > 0) != usesWeft) {
                throw new IOException("Spark used the wrong shuffle manager" + driver.errorOutput());
            }
        }
    }

    Map<String, Double> takeTurn(Workload workload) throws IOException, InterruptedException {
        driver.tell(command(workload) + " 1");
        return answer();
    }

    private static String command(Workload workload) {
        return workload.operation() + " " + workload.size();
    }

    private Map<String, Double> answer() throws IOException, InterruptedException {
        String answer = driver.nextLine(TIMEOUT).orElse("");
        if (!answer.matches("\\w+=\\d+( \\w+=\\d+)*")) {
            throw new IOException("Spark answered '" + answer + "'" + driver.errorOutput());
        }
        Map<String, Double> figures = new HashMap<>();
        for (String figure : answer.split(" ", -1)) {
            String[] keyAndValue = figure.split("=", 2);
            figures.put(keyAndValue[0], Double.valueOf(keyAndValue[1]));
        }
        return figures;
    }

    /** Lets the application end by itself if it can, since it then deletes its files. */
    @Override
    public void close() {
        driver.awaitExit();
        driver.close();
    }
}
