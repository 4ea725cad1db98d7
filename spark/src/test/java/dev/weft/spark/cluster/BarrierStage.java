package dev.weft.spark.cluster;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import scala.Function1;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Runs barrier stages, for which Spark has no Java API. */
final class BarrierStage {
    private BarrierStage() {}

    /** Runs two tasks, which get their numbers. They start together, so one-core executors get one each. */
    static <R> List<R> runTwo(JavaSparkContext spark, Function<Integer, R> task) {
        return run(spark.parallelize(List.of(0, 1), 2), task);
    }

    /** Takes partitions of one element each. */
    static <T, R> List<R> run(JavaRDD<T> input, Function<T, R> task) {
        return input.rdd()
                .barrier()
                .mapPartitions(new Task<>(task), false, ClassTag.<R>apply(Object.class))
                .toJavaRDD()
                .collect();
    }

    private record Task<T, R>(Function<T, R> body) implements Function1<Iterator<T>, Iterator<R>>, Serializable {
        @Override
        public Iterator<R> apply(Iterator<T> partition) {
            try {
                return CollectionConverters.asScala(
                        List.of(body.call(partition.next())).iterator());
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        }
    }
}
