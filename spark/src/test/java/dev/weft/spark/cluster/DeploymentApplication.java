package dev.weft.spark.cluster;

import static dev.weft.spark.cluster.SparkSubmit.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;

/** The driver behind {@link DeploymentTest}. All scenarios but dynamic allocation share a cluster behind a gateway. */
public final class DeploymentApplication {
    private static final Path HOME = Path.of(System.getenv("SPARK_HOME"));

    private DeploymentApplication() {}

    public static void main(String[] arguments) throws Exception {
        try (Gateway gateway = new Gateway();
                JavaSparkContext spark = new JavaSparkContext(behind(gateway))) {
            report("records", Jobs.digestSorted(Jobs.pairs(spark, 500).collect()));
            List<String> executors = Steering.executorIds(spark);
            measure("huge", spark, () -> HugeBlock.move(spark, executors.getFirst(), executors.getLast()));
            int port = Directory.portOf(executors.getFirst()).orElseThrow();
            report("gateway.portOffset", port - gateway.firstPort);
            report("gateway.bytes", gateway.bytesSentFrom(port));
            measure("indeterminate", spark, () -> IndeterminateStage.repartitionAndLoseOutput(spark));
            Decommissioning.run(spark);
        }
        DynamicAllocation.run(HOME);
    }

    private static void measure(String name, JavaSparkContext spark, Supplier<Object> job) throws TimeoutException {
        List<Map<String, Long>> before = Executors.inspect(spark);
        TaskTotals totals = new TaskTotals(spark.sc());
        report(name + ".result", job.get());
        report(name + ".remoteBytes", totals.sum(ShuffleReadMetrics::remoteBytesRead));
        report(name + ".fetchFailures", totals.fetchFailures());
        List<Map<String, Long>> after = Executors.inspect(spark);
        for (String counter : Executors.COUNTERS) {
            report(name + "." + counter, Executors.sum(after, counter) - Executors.sum(before, counter));
        }
    }

    /** Gives the gateway's last two ports to the driver, and the others to the executors. */
    private static SparkConf behind(Gateway gateway) throws IOException {
        return ClusterApplication.weftCluster()
                .set("spark.executorEnv.JAVA_HOME", javaWithAddresses().toString())
                .set("spark.blockManager.port", String.valueOf(gateway.firstPort))
                .set("spark.port.maxRetries", String.valueOf(Gateway.PORTS - 3))
                .set("spark.driver.bindAddress", Gateway.BIND_HOST)
                .set("spark.driver.host", Gateway.ADVERTISED_HOST)
                .set("spark.driver.port", String.valueOf(gateway.firstPort + Gateway.PORTS - 2))
                .set("spark.driver.blockManager.port", String.valueOf(gateway.firstPort + Gateway.PORTS - 1))
                // Shared memory would bypass the gateway.
                .set("spark.shuffle.weft.tls", "tcp")
                .set("spark.network.maxRemoteBlockSizeFetchToMem", "200m")
                .set("spark.shuffle.compress", "false")
                .set("spark.locality.wait", "10min")
                .set("spark.decommission.enabled", "true")
                .set("spark.storage.decommission.enabled", "true")
                .set("spark.storage.decommission.shuffleBlocks.enabled", "true")
                .set("spark.storage.decommission.replicationReattemptInterval", "100ms")
                .set("spark.storage.decommission.fallbackStorage.path", HOME.resolve("fallback") + "/");
    }

    /** A standalone worker gives executors no bind address, so a script in the place of java adds the arguments. */
    private static Path javaWithAddresses() throws IOException {
        Path home = HOME.resolve("java");
        Path script = Files.createDirectories(home.resolve("bin")).resolve("java");
        Files.writeString(
                script, """
                #!/bin/sh
                exec '%s/bin/java' "$@" --bind-address %s --hostname %s
                """.formatted(System.getProperty("java.home"), Gateway.BIND_HOST, Gateway.ADVERTISED_HOST));
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
        return home;
    }
}
