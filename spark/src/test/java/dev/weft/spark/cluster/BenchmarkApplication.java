package dev.weft.spark.cluster;

import static dev.weft.spark.cluster.SparkSubmit.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;
import scala.Tuple2;

/**
 * The driver behind {@link ShuffleBenchmark}. Records are large and uncompressed, and the reducers only count them, so
 * that moving the bytes is most of the second stage.
 */
public final class BenchmarkApplication {
    private static final int RECORD_BYTES = 16 * 1024;
    private static final int MAPS = 16;
    private static final int REDUCERS = 32;
    private static final int JOBS = 3;
    private static final int WARM_UP_JOBS = 2;

    private record Times(long jobNanos, long fetchNanos, long waitNanos, long remoteBytes) {}

    private BenchmarkApplication() {}

    /** Takes the shuffle manager, Weft's transports, and the bytes to shuffle. */
    public static void main(String[] arguments) throws TimeoutException {
        SparkConf conf = new SparkConf()
                .setMaster("local-cluster[2,1,1024]")
                .set("spark.shuffle.manager", arguments[0])
                .set("spark.shuffle.weft.tls", arguments[1])
                .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .set("spark.shuffle.compress", "false")
                .set("spark.shuffle.reduceLocality.enabled", "false");
        long bytes = Long.parseLong(arguments[2]);
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            for (int job = 0; job < WARM_UP_JOBS; job++) {
                shuffle(spark, bytes / 8);
            }
            List<Times> jobs = new ArrayList<>();
            for (int job = 0; job < JOBS; job++) {
                jobs.add(shuffle(spark, bytes));
            }
            report("jobs", jobs);
            report("spark_job", median(jobs, Times::jobNanos));
            report("spark_fetch", median(jobs, Times::fetchNanos));
            report("spark_wait", median(jobs, Times::waitNanos));
            List<Map<String, Long>> executors = Executors.inspect(spark);
            report("bytesThroughWeft", Executors.sum(executors, "bytesFetched"));
        }
    }

    private static Times shuffle(JavaSparkContext spark, long bytes) throws TimeoutException {
        int recordsPerMap = Math.toIntExact(Math.max(REDUCERS, bytes / RECORD_BYTES / MAPS));
        JavaPairRDD<Integer, byte[]> shuffled = spark.parallelize(
                        IntStream.range(0, MAPS).boxed().toList(), MAPS)
                .flatMapToPair(seed -> {
                    byte[] value = new byte[RECORD_BYTES];
                    new Random(seed).nextBytes(value);
                    return IntStream.range(0, recordsPerMap)
                            .mapToObj(key -> new Tuple2<>(key, value))
                            .iterator();
                })
                .partitionBy(new HashPartitioner(REDUCERS));
        TaskTotals totals = new TaskTotals(spark.sc());
        long start = System.nanoTime();
        long records = shuffled.count();
        long jobNanos = System.nanoTime() - start;
        Times times = new Times(
                jobNanos,
                totals.readStageMillis() * 1_000_000,
                totals.sum(ShuffleReadMetrics::fetchWaitTime) * 1_000_000,
                totals.sum(ShuffleReadMetrics::remoteBytesRead));
        if (records != (long) recordsPerMap * MAPS || times.remoteBytes() == 0) {
            throw new IllegalStateException(records + " records arrived, with " + times);
        }
        var dependency =
                (ShuffleDependency<?, ?, ?>) shuffled.rdd().dependencies().head();
        spark.sc().cleaner().get().doCleanupShuffle(dependency.shuffleId(), true);
        return times;
    }

    private static long median(List<Times> jobs, ToLongFunction<Times> figure) {
        return jobs.stream().mapToLong(figure).sorted().toArray()[jobs.size() / 2];
    }
}
