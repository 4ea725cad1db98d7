package dev.weft.spark.cluster;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.apache.spark.FetchFailed;
import org.apache.spark.SparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Sums Spark's own metrics over the tasks that end after this listener was created. */
final class TaskTotals extends SparkListener {
    private final SparkContext spark;
    private final List<SparkListenerTaskEnd> tasks = new CopyOnWriteArrayList<>();

    TaskTotals(SparkContext spark) throws TimeoutException {
        this.spark = spark;
        spark.listenerBus().waitUntilEmpty(60_000);
        spark.addSparkListener(this);
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd task) {
        tasks.add(task);
    }

    long sum(ToLongFunction<ShuffleReadMetrics> metric) throws TimeoutException {
        return ended().stream()
                .filter(task -> task.taskMetrics() != null) // A task that failed to fetch has none.
                .mapToLong(task -> metric.applyAsLong(task.taskMetrics().shuffleReadMetrics()))
                .sum();
    }

    /** Returns the time from the start of the first task that read a block to the end of the last. */
    long readStageMillis() throws TimeoutException {
        LongSummaryStatistics moments = ended().stream()
                .filter(task -> task.taskMetrics().shuffleReadMetrics().totalBlocksFetched() > 0)
                .flatMapToLong(task -> LongStream.of(
                        task.taskInfo().launchTime(), task.taskInfo().finishTime()))
                .summaryStatistics();
        return moments.getMax() - moments.getMin();
    }

    long mapTasks() throws TimeoutException {
        return ended().stream()
                .filter(task -> task.taskType().equals("ShuffleMapTask"))
                .count();
    }

    List<String> fetchFailures() throws TimeoutException {
        return ended().stream()
                .filter(task -> task.reason() instanceof FetchFailed)
                .map(task -> ((FetchFailed) task.reason()).message())
                .toList();
    }

    private List<SparkListenerTaskEnd> ended() throws TimeoutException {
        spark.listenerBus().waitUntilEmpty(60_000);
        return tasks;
    }
}
