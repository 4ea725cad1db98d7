package dev.weft.internal.worker;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.request.Requests;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.Fabric;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One worker's progress loop: a round of work, and the waits that repeat it for a while and then sleep. */
final class Progress {
    /** A spinning wait reads the clock once in this many rounds. */
    private static final int ROUNDS_PER_CLOCK_READ = 32;

    private static final int ROUNDS_PER_REVIEW = 256;
    private static final int TASKS_PER_ROUND = 256;
    private static final Duration LONGEST = Duration.ofDays(100 * 365);

    final long spinNanos;

    private final WorkerState worker;
    private final Requests requests;
    private final EventLoop loop;
    private final ProgressList transports;
    private final SpinPolicy spin;
    private final TaskQueue tasks = new TaskQueue();
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile boolean tasksDue;

    /**
     * Whether the worker may be asleep, so that a task has to wake it, which takes three system calls. The worker sets
     * this and then reads {@link #tasksDue}; another thread sets that and then reads this. All four accesses are
     * volatile, so at least one of the two sees the other's write.
     */
    private volatile boolean armed;

    private boolean running;

    /** The round after which it last armed. */
    private long armedRound = -1;

    /** The closing of the worker, if a callback has asked for that, which must wait until the round is over. */
    private @Nullable Runnable afterRound;

    Progress(WorkerState worker, Fabric fabric) {
        this.worker = worker;
        requests = worker.requests;
        loop = fabric.loop();
        transports = new ProgressList(fabric.transports());
        spinNanos = worker.settings.get(Keys.SPIN_TIME);
        spin = new SpinPolicy(spinNanos);
    }

    boolean isRunning() {
        return running;
    }

    int run() {
        refuseInCallback();
        running = true;
        int work;
        try {
            work = loop.poll() + transports.progress();
            if (requests.isWorkDue() || tasksDue) {
                work += runQueuedWork();
            }
            work += transports.drain();
        } finally {
            running = false;
        }
        if ((worker.countRound() & (ROUNDS_PER_REVIEW - 1)) == 0) {
            transports.suspendIdle();
        }
        if (afterRound != null) {
            runAfterRound(afterRound);
        }
        return work;
    }

    /** Tells whether it waits to be woken, and has no task to run. */
    boolean isAsleep() {
        return armedRound == worker.rounds() && !running && !tasksDue;
    }

    boolean hasTasks() {
        return tasksDue;
    }

    int drainTransports() {
        return transports.drain();
    }

    private boolean hasQueuedWork() {
        return !worker.scheduler.isEmpty() || !requests.callbacks.isEmpty() || tasksDue;
    }

    private int runQueuedWork() {
        int work = worker.scheduler.isEmpty() ? 0 : worker.scheduler.run();
        work += tasksDue ? runTasks() : 0;
        work += requests.callbacks.run();
        work += worker.budget.hasNothingToReview() ? 0 : worker.budget.review(false);
        boolean more = hasQueuedWork();
        if (!more && worker.budget.hasNothingToReview()) {
            requests.clearWork();
        } else {
            requests.signalWork();
        }
        // Zero must mean that another round would find nothing either.
        return work == 0 && more ? 1 : work;
    }

    private int runTasks() {
        tasksDue = false;
        int count = 0;
        for (Runnable task; count < TASKS_PER_ROUND && (task = tasks.poll()) != null; count++) {
            requests.callbacks.call(Runnable::run, task);
        }
        if (count == TASKS_PER_ROUND) {
            tasksDue = true;
        }
        return count;
    }

    void afterRound(Runnable action) {
        afterRound = action;
    }

    private void runAfterRound(Runnable action) {
        afterRound = null;
        action.run();
    }

    void execute(Runnable task) {
        if (!executeIfOpen(Objects.requireNonNull(task, "task"))) {
            throw new RejectedExecutionException("the worker is closed");
        }
    }

    boolean executeIfOpen(Runnable task) {
        if (!tasks.offer(task)) {
            return false;
        }
        tasksDue = true;
        if (armed) {
            // The wake-up comes second, so a worker that has armed again meanwhile wakes, and sets the flag anew.
            armed = false;
            loop.wakeUp();
        }
        return true;
    }

    void wakeUp() {
        woken.set(true);
        loop.wakeUp();
    }

    /** Prepares for sleep in another event loop. */
    boolean arm() {
        refuseInCallback();
        return !takeWakeUp() && armAll(false);
    }

    private boolean armAll(boolean sleepsHere) {
        if (hasQueuedWork() || worker.budget.review(true) > 0) {
            return false;
        }
        armed = true;
        boolean idle = transports.arm() && (sleepsHere ? loop.armForSleep() : loop.arm()) && !hasQueuedWork();
        armedRound = idle ? worker.rounds() : -1;
        return idle;
    }

    /**
     * Waits for a condition, or if there is none for any work.
     *
     * @return false if the time ran out
     */
    boolean await(@Nullable BooleanSupplier condition, Duration timeout, boolean untilWoken) {
        refuseInCallback();
        long timeoutNanos =
                timeout.compareTo(LONGEST) > 0 ? LONGEST.toNanos() : timeout.isNegative() ? 0 : timeout.toNanos();
        if (condition != null && condition.getAsBoolean()) {
            return true;
        }
        // The clock is first read after a few rounds, which is all that a busy worker's waits take.
        long start = 0;
        long idleSince = 0;
        boolean timing = false;
        boolean worked = false;
        boolean spun = false;
        for (int rounds = timeoutNanos == 0 ? ROUNDS_PER_CLOCK_READ : 1; ; rounds++) {
            int work = run();
            if ((condition == null ? work > 0 : condition.getAsBoolean()) || (untilWoken && takeWakeUp())) {
                if (spun) {
                    spin.onShortWait();
                }
                return true;
            }
            if (requests.guard.isClosed()) {
                throw new IllegalStateException("the worker was closed during the wait");
            }
            worked |= work > 0;
            spun = spin.isOn();
            if (rounds < ROUNDS_PER_CLOCK_READ && (spun || work > 0)) {
                continue;
            }
            rounds = 0;
            long now = loop.nanoTime();
            if (!timing || worked) {
                start = timing ? start : now;
                idleSince = now;
                timing = true;
                worked = false;
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new WeftException(Status.INTERRUPTED);
            }
            if (now - start >= timeoutNanos) {
                return false;
            }
            if (spun && now - idleSince < spinNanos) {
                if (now != idleSince) {
                    loop.relax();
                }
            } else if (armAll(true)) {
                loop.sleep(timeoutNanos - (now - start));
                spin.onSlept(loop.nanoTime() - idleSince);
                spun = false;
                rounds = ROUNDS_PER_CLOCK_READ - 1;
            }
        }
    }

    private boolean takeWakeUp() {
        return woken.get() && woken.getAndSet(false);
    }

    /** Runs the last tasks and callbacks of a worker that is closing. */
    void finish() {
        tasks.close();
        running = true;
        while (!tasks.isEmpty() || !requests.callbacks.isEmpty()) {
            runTasks();
            requests.callbacks.run();
        }
        running = false;
    }

    private void refuseInCallback() {
        if (running) {
            throw new IllegalStateException("a callback may start operations, but not make progress or wait");
        }
    }
}
