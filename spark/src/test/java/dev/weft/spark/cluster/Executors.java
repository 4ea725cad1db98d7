package dev.weft.spark.cluster;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.metrics.source.Source;
import scala.jdk.javaapi.CollectionConverters;

/** Looks inside the executors of a cluster that has two, with one core each. */
final class Executors {
    static final String PID = "pid";
    static final List<String> COUNTERS = List.of("blocksFetched", "bytesFetched", "bytesServed", "failedFetches");

    private Executors() {}

    /** Returns each executor's process id, and Weft's counters if it has them. */
    static List<Map<String, Long>> inspect(JavaSparkContext spark) {
        return BarrierStage.runTwo(spark, _ -> inspectOwn());
    }

    /** Returns the same for the executor that runs the calling task. */
    static Map<String, Long> inspectOwn() {
        Map<String, Long> values = new HashMap<>();
        values.put(PID, ProcessHandle.current().pid());
        for (Source source :
                CollectionConverters.asJava(SparkEnv.get().metricsSystem().getSourcesByName("weftShuffle"))) {
            source.metricRegistry().getCounters().forEach((name, counter) -> values.put(name, counter.getCount()));
        }
        return values;
    }

    static long sum(List<Map<String, Long>> executors, String counter) {
        return executors.stream()
                .mapToLong(each -> each.getOrDefault(counter, 0L))
                .sum();
    }
}
