package dev.weft.spark.cluster;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.metrics.source.Source;
import scala.Function1;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Looks inside the executors of a cluster that has two, with one core each. */
final class Executors {
    static final String PID = "pid";
    static final List<String> COUNTERS = List.of("blocksFetched", "bytesFetched", "bytesServed", "failedFetches");

    private Executors() {}

    /** Returns each executor's process id, and Weft's counters if it has them. */
    static List<Map<String, Long>> inspect(JavaSparkContext spark) {
        // The tasks of a barrier stage start together, and so on different executors.
        return spark.parallelize(List.of(1, 2), 2)
                .rdd()
                .barrier()
                .mapPartitions(new Inspect(), false, ClassTag.<Map<String, Long>>apply(Map.class))
                .toJavaRDD()
                .collect();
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

    private static final class Inspect
            implements Function1<Iterator<Integer>, Iterator<Map<String, Long>>>, Serializable {
        private static final long serialVersionUID = 1;

        @Override
        public Iterator<Map<String, Long>> apply(Iterator<Integer> unused) {
            return CollectionConverters.asScala(List.of(inspectOwn()).iterator());
        }
    }
}
