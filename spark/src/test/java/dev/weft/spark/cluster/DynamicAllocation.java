package dev.weft.spark.cluster;

import static dev.weft.spark.cluster.SparkSubmit.report;
import static dev.weft.spark.cluster.Steering.await;
import static dev.weft.spark.cluster.Steering.executorIds;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;
import scala.Tuple2;

/** A cluster that grows and shrinks, with shuffle tracking. Executor 0 only idles, 1 writes a shuffle, and 2 reads it. */
final class DynamicAllocation {
    private DynamicAllocation() {}

    static void run(Path home) throws Exception {
        SparkConf conf = ClusterApplication.weftCluster()
                .set("spark.executor.cores", "1")
                .set("spark.dynamicAllocation.enabled", "true")
                .set("spark.dynamicAllocation.shuffleTracking.enabled", "true")
                .set("spark.dynamicAllocation.executorIdleTimeout", "1s")
                .set("spark.standalone.executorRemoveDelayOnDisconnection", "100ms")
                .set("spark.scheduler.minRegisteredResourcesRatio", "0");
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            spark.parallelize(List.of(0), 1).count();
            await("the first executor is released", () -> executorIds(spark).isEmpty());

            TaskTotals totals = new TaskTotals(spark.sc());
            JavaPairRDD<Integer, Long> shuffled =
                    Jobs.pairs(spark, 500).coalesce(1).partitionBy(new HashPartitioner(2));
            readOnTwoExecutors(
                    shuffled, Files.createDirectory(home.resolve("readers")).toFile());
            report("dynamic.earlyExecutorIsListed", Directory.portOf("0").isPresent());
            report("dynamic.remoteBytes", totals.sum(ShuffleReadMetrics::remoteBytesRead));
            report("dynamic.fetchFailures", totals.fetchFailures());

            await("an executor is released", () -> executorIds(spark).size() < 2);
            List<String> kept = executorIds(spark);
            report(
                    "dynamic.kept",
                    kept.size() == 1 && Directory.portOf(kept.getFirst()).isPresent());
            report("dynamic.readAgain", Jobs.digestSorted(shuffled.collect()));
            report("dynamic.mapTasks", totals.mapTasks());

            Steering.cleanUp(shuffled.rdd());
            await("the last executor is released", () -> executorIds(spark).isEmpty());
            await(
                    "its entry is dropped",
                    () -> Directory.portOf(kept.getFirst()).isEmpty());
        }
    }

    /** Each task holds its executor's only core until both have started, so Spark has to add an executor. */
    private static void readOnTwoExecutors(JavaPairRDD<Integer, Long> shuffled, File readers) {
        List<Tuple2<List<String>, Long>> parts = shuffled.mapPartitions(records -> {
                    Files.writeString(readers.toPath().resolve(SparkEnv.get().executorId()), "");
                    await("two executors read", () -> Objects.requireNonNull(readers.list()).length == 2);
                    List<String> read = new ArrayList<>();
                    records.forEachRemaining(record -> read.add(record.toString()));
                    return List.of(new Tuple2<>(read, Executors.inspectOwn().get("bytesFetched")))
                            .iterator();
                })
                .collect();
        report(
                "dynamic.result",
                Jobs.digestSorted(
                        parts.stream().flatMap(part -> part._1().stream()).toList()));
        report("dynamic.bytesFetched", parts.stream().mapToLong(Tuple2::_2).sum());
    }
}
