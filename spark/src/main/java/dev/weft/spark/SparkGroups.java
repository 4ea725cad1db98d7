package dev.weft.spark;

import dev.weft.collectives.Group;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.TaskContext;

/**
 * Makes a {@link Group} of the tasks of a barrier stage. It does not need {@link WeftShuffleManager}.
 *
 * {@snippet :
 * try (Group group = SparkGroups.join()) {
 *     group.allreduce(gradient, Reduction.SUM);
 * }
 * }
 */
public final class SparkGroups {
    private SparkGroups() {}

    /**
     * Joins the other tasks of this stage, which must all call it. A task's rank is its partition's number. The group has
     * the shuffle's settings and security.
     *
     * <p>It ends with the task at the latest, and closing it does not wait for the other tasks. From now on, killing the task
     * interrupts this thread, whatever {@code spark.job.interruptOnCancel} says.
     *
     * @throws IllegalStateException if this thread is not running a task of a barrier stage, or Weft cannot keep to
     *     Spark's security settings
     * @throws dev.weft.collectives.GroupException if another task fails or cannot be reached
     */
    public static Group join() {
        if (!(TaskContext.get() instanceof BarrierTaskContext task)) {
            throw new IllegalStateException("only the thread of a task in a barrier stage can join a group;"
                    + " call this inside rdd.barrier().mapPartitions(...)");
        }
        return TaskRank.of(task).join();
    }
}
