package dev.weft.spark.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.collectives.Group;
import dev.weft.collectives.GroupException;
import dev.weft.collectives.Reduction;
import dev.weft.spark.SparkGroups;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs Spark in this JVM, with its own shuffle, so that the tests can see and hold up the tasks. */
@Tag("extended")
class SparkGroupsTest {
    private static final List<Group> GROUPS = new CopyOnWriteArrayList<>();
    private static final Semaphore WAITING = new Semaphore(0);
    private static final Semaphore ENDED = new Semaphore(0);

    private static JavaSparkContext spark;

    @BeforeAll
    static void start() {
        spark = new JavaSparkContext(new SparkConf()
                .setMaster("local[2]")
                .setAppName("groups")
                .set("spark.ui.enabled", "false")
                .set("spark.authenticate", "true")
                .set("spark.stage.maxConsecutiveAttempts", "1"));
    }

    @AfterAll
    static void stop() {
        spark.close();
    }

    @BeforeEach
    void forget() {
        GROUPS.clear();
    }

    @Test
    void onlyABarrierTaskCanJoin() {
        assertThatIllegalStateException().isThrownBy(SparkGroups::join).withMessageContaining("barrier stage");
        assertThatThrownBy(() -> spark.parallelize(List.of(0)).foreach(_ -> SparkGroups.join()))
                .hasMessageContaining("barrier stage");
    }

    @Test
    void ranksArePartitionsAndSparksBarrierStillWorks() throws InterruptedException {
        List<String> results = run(partition -> {
            Group group = join();
            int[] sum = {partition + 1};
            group.allreduce(sum, Reduction.SUM);
            boolean isInterrupted = Thread.currentThread().isInterrupted();
            BarrierTaskContext.get().barrier();
            return group.rank() + " " + sum[0] + " " + isInterrupted;
        });

        assertThat(results).containsExactly("0 3 false", "1 3 false");
        assertAllEndAndClose();
    }

    @Test
    void aTaskThatFailsDoesNotWaitForTheOther() throws InterruptedException {
        assertThatThrownBy(() -> run(partition -> {
                    try (Group _ = join()) {
                        if (partition == 0) {
                            WAITING.acquire();
                            throw new ArithmeticException("the task's own fault");
                        }
                        WAITING.release();
                        // Only the kill that follows the failure ends this.
                        BarrierTaskContext.get().barrier();
                        return partition;
                    }
                }))
                .hasMessageContaining("the task's own fault");
        assertAllEndAndClose();
    }

    @Test
    void aTaskThatEndsEarlyFailsTheOneThatNeedsIt() throws InterruptedException {
        assertThatThrownBy(() -> run(partition -> {
                    Group group = join();
                    if (partition == 1) {
                        group.barrier();
                    }
                    return partition;
                }))
                .hasMessageContaining(GroupException.class.getName());
        assertAllEndAndClose();
    }

    @Test
    void aKillEndsRanksThatWaitForEachOther() throws InterruptedException {
        cancelWhenBothWait(partition -> {
            Group group = join();
            WAITING.release();
            group.receive(MemorySegment.ofArray(new byte[1]), 1 - partition, 0);
            return partition;
        });
        assertAllEndAndClose();
    }

    @Test
    void aKillEndsAJoinThatTheOtherTaskNeverMakes() throws InterruptedException {
        cancelWhenBothWait(partition -> {
            WAITING.release();
            if (partition == 0) {
                join();
            }
            while (!TaskContext.get().isInterrupted()) {
                Thread.sleep(5);
            }
            return partition;
        });
        ENDED.acquire(2);
    }

    private static Group join() {
        Group group = SparkGroups.join();
        GROUPS.add(group);
        return group;
    }

    private static <R> List<R> run(Function<Integer, R> task) {
        return BarrierStage.runTwo(spark, partition -> {
            // The first listener runs last.
            TaskContext.get().addTaskCompletionListener((TaskCompletionListener) _ -> ENDED.release());
            return task.call(partition);
        });
    }

    private static void cancelWhenBothWait(Function<Integer, Integer> task) throws InterruptedException {
        CompletableFuture<?> job = CompletableFuture.runAsync(() -> run(task));
        WAITING.acquire(2);
        spark.cancelAllJobs();
        assertThatThrownBy(job::join).hasMessageContaining("cancelled");
    }

    private static void assertAllEndAndClose() throws InterruptedException {
        ENDED.acquire(2);
        assertThat(GROUPS)
                .isNotEmpty()
                .allSatisfy(group -> assertThatIllegalStateException()
                        .isThrownBy(group::barrier)
                        .withMessageContaining("closed"));
    }
}
