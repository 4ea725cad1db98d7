package dev.weft.spark.cluster;

import dev.weft.collectives.DataType;
import dev.weft.collectives.Group;
import dev.weft.collectives.Reduction;
import dev.weft.spark.SparkGroups;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** Two executors each cache a vector of doubles, and both are to get the sum as an array. */
final class VectorSum {
    /** A timed iteration changes and checks only one value in this many, so that the time is that of the sum. */
    private static final int TIMED_STRIDE = 1021;

    private final JavaSparkContext spark;
    private final boolean usesWeft;
    private final JavaRDD<double[]> vectors;
    private int nextNumber;

    /** Caches the vectors, and checks every value of a first sum. */
    VectorSum(JavaSparkContext spark, long bytes, boolean usesWeft) {
        this.spark = spark;
        this.usesWeft = usesWeft;
        int length = Math.toIntExact(bytes / Double.BYTES);
        vectors =
                spark.parallelize(List.of(0, 1), 2).map(_ -> new double[length]).cache();
        requireBothExecutors(BarrierStage.run(vectors, _ -> executor()));
        time(1, 1);
    }

    /** Returns the nanoseconds from the driver's first call until it knows that both executors have the last sum. */
    long time(int count) {
        return time(count, TIMED_STRIDE);
    }

    private long time(int count, int stride) {
        List<Iteration> iterations = new ArrayList<>();
        while (iterations.size() < count) {
            iterations.add(new Iteration(nextNumber++, stride));
        }
        long start = System.nanoTime();
        List<String> executors = usesWeft ? allreduce(iterations) : aggregateAndBroadcast(iterations);
        long nanos = System.nanoTime() - start;
        requireBothExecutors(executors);
        return nanos;
    }

    private List<String> allreduce(List<Iteration> iterations) {
        return BarrierStage.run(vectors, vector -> {
            double[] sum = new double[vector.length];
            try (Group group = SparkGroups.join()) {
                for (Iteration iteration : iterations) {
                    group.allreduce(
                            MemorySegment.ofArray(iteration.fill(vector)),
                            MemorySegment.ofArray(sum),
                            DataType.DOUBLE,
                            Reduction.SUM);
                    iteration.check(sum);
                }
            }
            return executor();
        });
    }

    /** As in MLlib, the job that adds an iteration's vectors is also the one that fetches the sum before. */
    private List<String> aggregateAndBroadcast(List<Iteration> iterations) {
        JavaRDD<double[]> informed = vectors;
        Broadcast<double[]> previous = null;
        for (Iteration iteration : iterations) {
            // The zero is empty because Spark sends it with every task.
            double[] sum = informed.map(iteration::fill).treeAggregate(new double[0], VectorSum::add, VectorSum::add);
            if (previous != null) {
                previous.destroy();
            }
            Broadcast<double[]> broadcast = spark.broadcast(sum);
            informed = vectors.map(vector -> {
                iteration.check(broadcast.value());
                return vector;
            });
            previous = broadcast;
        }
        List<String> executors = informed.map(_ -> executor()).collect();
        previous.destroy();
        return executors;
    }

    /** An executor has one vector, and so only the driver's copies are ever added to. */
    private static double[] add(double[] sum, double[] vector) {
        if (sum.length == 0) {
            return vector;
        }
        for (int i = 0; i < sum.length; i++) {
            sum[i] += vector[i];
        }
        return sum;
    }

    private static String executor() {
        return SparkEnv.get().executorId();
    }

    private static void requireBothExecutors(List<String> executors) {
        if (Set.copyOf(executors).size() != 2) {
            throw new IllegalStateException("the tasks ran on the executors " + executors);
        }
    }

    /** The values of one sum. They differ from those before, so that a stale sum is noticed. */
    private record Iteration(int number, int stride) implements Serializable {
        double[] fill(double[] vector) {
            int partition = TaskContext.getPartitionId();
            for (int i = 0; i < vector.length; i += stride) {
                vector[i] = value(partition, i);
            }
            return vector;
        }

        void check(double[] sum) {
            for (int i = 0; i < sum.length; i += stride) {
                if (sum[i] != value(0, i) + value(1, i)) {
                    throw new IllegalStateException("sum " + number + " is wrong at " + i + ": " + sum[i]);
                }
            }
        }

        private double value(int partition, int index) {
            return (partition + 1.0) * index + number;
        }
    }
}
