package dev.weft.spark.cluster;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Lets an application choose where its tasks run and when its shuffles end, and wait for executors. */
final class Steering {
    private Steering() {}

    static void await(String what, BooleanSupplier condition) throws InterruptedException, TimeoutException {
        long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new TimeoutException("waited in vain until " + what);
            }
            Thread.sleep(20);
        }
    }

    static List<String> executorIds(JavaSparkContext spark) {
        return CollectionConverters.asJava(spark.sc().getExecutorIds()).stream()
                .sorted()
                .toList();
    }

    /** Returns one partition that prefers an executor behind the gateway. A long locality wait makes that binding. */
    static JavaRDD<Integer> on(JavaSparkContext spark, String executorId) {
        Seq<String> places = CollectionConverters.asScala(
                        List.of("executor_" + Gateway.ADVERTISED_HOST + "_" + executorId))
                .toSeq();
        return spark.sc()
                .makeRDD(
                        CollectionConverters.asScala(List.of(new Tuple2<>(0, places)))
                                .toSeq(),
                        ClassTag.<Integer>apply(Integer.class))
                .toJavaRDD();
    }

    /** Returns the id of the last shuffle in an RDD's lineage. */
    static int shuffleId(RDD<?> rdd) {
        return rdd.dependencies().head() instanceof ShuffleDependency<?, ?, ?> shuffle
                ? shuffle.shuffleId()
                : shuffleId(rdd.dependencies().head().rdd());
    }

    /** Does what Spark does once the garbage collector has found a shuffle unused. */
    static void cleanUp(RDD<?> rdd) {
        rdd.context().cleaner().get().doCleanupShuffle(shuffleId(rdd), true);
    }
}
