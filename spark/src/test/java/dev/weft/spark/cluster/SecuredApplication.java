package dev.weft.spark.cluster;

import static dev.weft.spark.cluster.SparkSubmit.report;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.WorkerThread;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.crypto.KDF;
import javax.crypto.spec.HKDFParameterSpec;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;

/** The driver behind {@link SecuredClusterTest}. Its arguments are the settings of {@code spark.ssl.rpc}. */
public final class SecuredApplication {
    private static final String WEAK_SECRET = "weak";
    private static final Path HOME = Path.of(System.getenv("SPARK_HOME"));

    private SecuredApplication() {}

    public static void main(String[] ssl) throws Exception {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setMaster("local[1]"))) {
            report("stock.result", runJobs(spark));
        }
        run(
                "crypto",
                "spark.network.crypto.enabled=true",
                "spark.io.encryption.enabled=true",
                "spark.shuffle.weft.secret=none",
                "spark.shuffle.weft.tls=tcp");
        run("sasl", "spark.authenticate.enableSaslEncryption=true");
        run("ssl", concat(ssl, "spark.authenticate=false", "spark.shuffle.weft.tls=tcp"));
        run("strict", concat(ssl, "spark.ssl.rpc.enabledAlgorithms=TLS_AES_256_GCM_SHA384"));
    }

    private static String[] concat(String[] first, String... more) {
        return Stream.concat(Arrays.stream(first), Arrays.stream(more)).toArray(String[]::new);
    }

    private static String runJobs(JavaSparkContext spark) {
        return Jobs.sort(spark) + ", " + Jobs.groupBy(spark);
    }

    private static void run(String name, String... settings) throws Exception {
        Path events = Files.createDirectory(HOME.resolve("events-" + name));
        SparkConf conf = ClusterApplication.weftCluster()
                .set("spark.authenticate", "true")
                .set("spark.authenticate.secret", WEAK_SECRET)
                .set("spark.eventLog.enabled", "true")
                .set("spark.eventLog.compress", "false")
                .set("spark.eventLog.dir", events.toString());
        for (String setting : settings) {
            String[] pair = setting.split("=", 2);
            conf.set(pair[0], pair[1]);
        }
        String secret = null;
        Path executorLogs;
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            executorLogs = HOME.resolve("work").resolve(spark.sc().applicationId());
            shuffle(name, spark);
            if (Directory.ask(0) instanceof byte[] salt) {
                report(name + ".training", Training.compareWithOneProcess(spark));
                secret = secretFrom(conf.getBoolean("spark.authenticate", false) ? WEAK_SECRET : "", salt);
                report(name + ".unsecuredClient", connect(Config.defaults()));
                report(name + ".clientWithSecret", connect(Config.defaults().with("SECRET", secret)));
            }
        }
        String logs = readAll(executorLogs);
        report(
                name + ".executorLogs",
                logs.lines().filter(line -> line.contains("huffle")).toList());
        String written = logs + readAll(events) + Files.readString(HOME.resolve("driver.log"), ISO_8859_1);
        report(name + ".logsHaveSettings", written.contains("\"spark.shuffle.manager\""));
        report(name + ".logsHaveSecret", secret != null && written.contains(secret));
    }

    private static void shuffle(String name, JavaSparkContext spark) throws TimeoutException {
        TaskTotals totals = new TaskTotals(spark.sc());
        report(name + ".result", runJobs(spark));
        report(name + ".remoteBlocks", totals.sum(ShuffleReadMetrics::remoteBlocksFetched));
        report(name + ".remoteBytes", totals.sum(ShuffleReadMetrics::remoteBytesRead));
        List<Map<String, Long>> executors = Executors.inspect(spark);
        for (String counter : Executors.COUNTERS) {
            report(name + "." + counter, Executors.sum(executors, counter));
        }
    }

    /** Follows docs/spark.md. An executor admits a client with the result, so it is the secret to look for in logs. */
    private static String secretFrom(String sparksSecret, byte[] salt) throws GeneralSecurityException {
        return HexFormat.of()
                .formatHex(KDF.getInstance("HKDF-SHA256")
                        .deriveData(HKDFParameterSpec.ofExtract()
                                .addSalt(salt)
                                .addIKM(sparksSecret.getBytes(UTF_8))
                                .thenExpand("weft spark shuffle".getBytes(UTF_8), 32)));
    }

    /** Connects to the port that this application's first executor has registered. */
    private static Status connect(Config config) {
        InetSocketAddress address = new InetSocketAddress(
                InetAddress.getLoopbackAddress(), Directory.portOf("0").orElseThrow());
        try (Context context = Context.open(config.with("NET_DEVICES", "lo").with("TLS", "tcp"));
                WorkerThread thread = WorkerThread.start(context.newWorker())) {
            return thread.submit(worker -> worker.connect(address).flush())
                    .handle((done, failure) -> failure == null ? done.status() : ((WeftException) failure).status())
                    .join();
        }
    }

    private static String readAll(Path folder) throws IOException {
        StringBuilder text = new StringBuilder();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(each ->
                            Files.isRegularFile(each) && !each.toString().endsWith(".jar"))
                    .toList()) {
                text.append(Files.readString(file, ISO_8859_1));
            }
        }
        return text.toString();
    }
}
