package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** Spark with one shuffle manager. The job is among weft-spark's test classes, so that this module needs no Spark. */
public final class SparkShuffle implements Contender {
    public static final String STOCK = "spark";

    /** The reduce stage, the part of it that tasks spent waiting for blocks, and both stages. One run gives all. */
    public static final List<String> FIGURES = List.of("spark_fetch", "spark_wait", "spark_job");

    private static final Path TARGET =
            Path.of(System.getProperty("weft.checkout", ""), "spark", "target").toAbsolutePath();
    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    private final String name;
    private final String manager;

    private SparkShuffle(String name, String manager) {
        this.name = name;
        this.manager = manager;
    }

    public static SparkShuffle stock() {
        return new SparkShuffle(STOCK, "sort");
    }

    public static SparkShuffle onWeft() {
        return new SparkShuffle(Results.WEFT, "dev.weft.spark.WeftShuffleManager");
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean runs(Workload workload) {
        return FIGURES.contains(workload.test());
    }

    @Override
    public Optional<String> lack() {
        return Files.exists(TARGET.resolve("bench-built"))
                ? Optional.empty()
                : Optional.of("Spark for the shuffle suite: run bin/bench shuffle");
    }

    @Override
    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        return measure(List.of(workload), rig).getFirst();
    }

    @Override
    public List<Measurement> measure(List<Workload> workloads, Rig rig) throws IOException, InterruptedException {
        Workload first = workloads.getFirst();
        List<String> command = List.of(
                "taskset",
                "-c",
                rig.clientProcessor() + "," + rig.serverProcessor(),
                Java.PROGRAM,
                "-cp",
                TARGET.resolve("test-classes").toString(),
                "dev.weft.spark.cluster.ShuffleBenchmark",
                TARGET.toString(),
                manager,
                first.transport() == Transport.TCP ? "tcp" : "all",
                String.valueOf(first.size()));
        Properties figures = new Properties();
        try (Child driver = new Child(command, Map.of(), rig.scratch().resolve(name + "-shuffle.log"))) {
            if (driver.endsWithin(TIMEOUT)) {
                figures.load(new StringReader(driver.output()));
            }
            String throughWeft = figures.getProperty("bytesThroughWeft");
            if (throughWeft == null || throughWeft.equals("0") != name.equals(STOCK)) {
                throw driver.failure("did not shuffle with " + manager);
            }
        }
        return workloads.stream()
                .map(workload -> new Measurement(Double.parseDouble(figures.getProperty(workload.test()))))
                .toList();
    }
}
