package dev.weft.spark;

import dev.weft.Context;
import dev.weft.collectives.Bootstrap;
import dev.weft.collectives.Group;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskInterruptListener;
import org.jspecify.annotations.Nullable;

/** What a barrier task opens to be a rank of a group. All of it is closed when the task ends. */
final class TaskRank implements TaskCompletionListener, TaskInterruptListener {
    private final BarrierTaskContext task;
    private final SparkEnv env = SparkEnv.get();
    private final ShuffleSecurity security = new ShuffleSecurity(env.conf(), env.securityManager());

    private @Nullable Context context;
    private @Nullable Group joined;

    /** Null once the task has ended, since the thread then goes on to other tasks. Guarded by this. */
    private @Nullable Thread thread = Thread.currentThread();

    private TaskRank(BarrierTaskContext task) {
        this.task = task;
    }

    /** Call it on the task's thread. */
    static TaskRank of(BarrierTaskContext task) {
        TaskRank rank = new TaskRank(task);
        task.addTaskCompletionListener(rank);
        task.addTaskInterruptListener(rank);
        return rank;
    }

    Group join() {
        BarrierExchange exchange = new BarrierExchange(task);
        context = Context.open(security.secureGroup(
                ShuffleSettings.weftConfig(env.conf()),
                salt -> exchange.allgather(salt).getFirst()));
        joined = Group.join(context, Bootstrap.by(exchange, task.partitionId(), task.numPartitions()));
        // Closing the joined group waits for every rank. A task that fails within try-with-resources would wait there
        // before Spark knew of the failure, so it gets a group that closes at once.
        return joined.split(0, joined.rank()).orElseThrow();
    }

    /** By default Spark only sets a flag, which a rank that waits would never see. */
    @Override
    public synchronized void onTaskInterrupted(TaskContext unused, String reason) {
        if (thread != null) {
            thread.interrupt();
        }
    }

    @Override
    public void onTaskCompletion(TaskContext unused) {
        try (ShuffleSecurity _ = security;
                Context _ = context) {
            leave();
        } finally {
            synchronized (this) {
                thread = null;
            }
        }
    }

    private void leave() {
        if (joined == null) {
            return;
        }
        if (task.isFailed() || task.isInterrupted()) {
            joined.abort();
        } else {
            // Slower ranks may still need this one's messages and memory.
            joined.close();
        }
    }
}
