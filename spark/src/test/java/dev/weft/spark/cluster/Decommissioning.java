package dev.weft.spark.cluster;

import static dev.weft.spark.cluster.SparkSubmit.report;
import static dev.weft.spark.cluster.Steering.await;
import static dev.weft.spark.cluster.Steering.executorIds;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.scheduler.ExecutorDecommissionInfo;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;
import scala.Option;
import scala.Tuple2;

/** Reads a shuffle after its blocks have moved to another executor, and again after they have moved to storage. */
final class Decommissioning {
    private Decommissioning() {}

    static void run(JavaSparkContext spark) throws InterruptedException, TimeoutException {
        JavaPairRDD<Integer, Long> shuffled = Jobs.pairs(spark, 500).partitionBy(new HashPartitioner(1));
        List<String> writers = executorIds(spark);
        read("unmoved", spark, shuffled, writers.getLast());

        // Spark counts the fallback storage as a peer, and blocks would go there or to the executor by chance.
        spark.env().blockManager().master().removeExecutor("fallback");
        read("migrated", spark, shuffled, replace(spark, List.of(writers.getFirst())));

        // With no peer left to take the blocks, they go to the fallback storage.
        read("stored", spark, shuffled, replace(spark, executorIds(spark)));
    }

    /** Decommissions executors, and returns one that the cluster has started in their place. */
    private static String replace(JavaSparkContext spark, List<String> leaving)
            throws InterruptedException, TimeoutException {
        List<String> before = executorIds(spark);
        ExecutorDecommissionInfo reason = new ExecutorDecommissionInfo("a test asks for it", Option.empty());
        @SuppressWarnings("unchecked") // Java has no arrays of generic types.
        Tuple2<String, ExecutorDecommissionInfo>[] requests = (Tuple2<String, ExecutorDecommissionInfo>[])
                leaving.stream().map(id -> new Tuple2<>(id, reason)).toArray(Tuple2<?, ?>[]::new);
        ((CoarseGrainedSchedulerBackend) spark.sc().schedulerBackend()).decommissionExecutors(requests, false, false);
        await("they have left", () -> Collections.disjoint(executorIds(spark), leaving));
        await("another has come", () -> !before.containsAll(executorIds(spark)));
        return executorIds(spark).stream()
                .filter(id -> !before.contains(id))
                .findFirst()
                .orElseThrow();
    }

    private static void read(String name, JavaSparkContext spark, JavaPairRDD<Integer, Long> shuffled, String reader)
            throws TimeoutException {
        TaskTotals totals = new TaskTotals(spark.sc());
        Tuple2<String, Long> outcome = Steering.on(spark, reader)
                .zipPartitions(shuffled, (_, records) -> {
                    List<Object> read = new ArrayList<>();
                    records.forEachRemaining(read::add);
                    return List.of(new Tuple2<>(
                                    Jobs.digestSorted(read),
                                    Executors.inspectOwn().get("blocksFetched")))
                            .iterator();
                })
                .collect()
                .getFirst();
        report(name + ".result", outcome._1());
        report(name + ".blocksFetched", outcome._2());
        report(name + ".remoteBlocks", totals.sum(ShuffleReadMetrics::remoteBlocksFetched));
        report(name + ".mapTasks", totals.mapTasks());
        report(name + ".fetchFailures", totals.fetchFailures());
    }
}
