package dev.weft.spark.cluster;

import static dev.weft.spark.cluster.SparkSubmit.report;

import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.sql.SparkSession;

/** The driver behind {@link ClusterTest}. It runs two contexts in turn, because starting a JVM for each is slow. */
public final class ClusterApplication {
    private ClusterApplication() {}

    public static void main(String[] arguments) throws TimeoutException {
        try (JavaSparkContext spark = new JavaSparkContext(common().setMaster("local[1]"))) {
            runJobs("stock", spark);
            report("stock.corrupt", Jobs.readAfterCorrupting(spark, false));
            report("stock.kill", Jobs.readWhileKilling(spark, List.of()));
        }
        try (JavaSparkContext spark = new JavaSparkContext(weftCluster())) {
            TaskTotals totals = runJobs("weft", spark);
            report("remoteBlocks", totals.sum(ShuffleReadMetrics::remoteBlocksFetched));
            report("remoteBytes", totals.sum(ShuffleReadMetrics::remoteBytesRead));
            report("remoteBytesToDisk", totals.sum(ShuffleReadMetrics::remoteBytesReadToDisk));
            List<Map<String, Long>> executors = Executors.inspect(spark);
            for (String counter : Executors.COUNTERS) {
                report(counter, Executors.sum(executors, counter));
            }
            report("training", Training.compareWithOneProcess(spark));
            report("weft.corrupt", Jobs.readAfterCorrupting(spark, true));
            report("corruptions", totals.fetchFailures());
            TaskTotals sinceCorruption = new TaskTotals(spark.sc());
            List<Long> pids =
                    executors.stream().map(each -> each.get(Executors.PID)).toList();
            report("weft.kill", Jobs.readWhileKilling(spark, pids));
            report("fetchFailures", sinceCorruption.fetchFailures());
        }
    }

    private static TaskTotals runJobs(String shuffle, JavaSparkContext spark) throws TimeoutException {
        TaskTotals totals = new TaskTotals(spark.sc());
        report(shuffle + ".sort", Jobs.sort(spark));
        report(shuffle + ".groupBy", Jobs.groupBy(spark));
        report(shuffle + ".combineOnMapSide", Jobs.combine(spark, true, false));
        report(shuffle + ".combineOnMapSideInOrder", Jobs.combine(spark, true, true));
        report(shuffle + ".combineInOrder", Jobs.combine(spark, false, true));
        report(shuffle + ".skewedJoin", Jobs.skewedJoin(SparkSession.builder().getOrCreate(), shuffle + ".plan"));
        report(shuffle + ".recordsRead", totals.sum(ShuffleReadMetrics::recordsRead));
        return totals;
    }

    private static SparkConf common() {
        return new SparkConf()
                .set("spark.sql.shuffle.partitions", "8")
                .set("spark.sql.autoBroadcastJoinThreshold", "-1")
                .set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "200k")
                .set("spark.sql.adaptive.coalescePartitions.parallelismFirst", "false")
                .set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1k")
                .set("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "200k");
    }

    static SparkConf weftCluster() {
        return common().setMaster("local-cluster[2,1,1024]")
                .set("spark.cores.max", "2")
                .set("spark.executor.extraJavaOptions", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1")
                .set("spark.shuffle.manager", "dev.weft.spark.WeftShuffleManager")
                .set("spark.network.maxRemoteBlockSizeFetchToMem", "100k")
                // Else the reducers wait for the executor that has their input, and fetch little.
                .set("spark.shuffle.reduceLocality.enabled", "false")
                .set("spark.shuffle.io.retryWait", "1s");
    }
}
