package dev.weft.internal.worker;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.session.Hub;
import dev.weft.internal.transport.Fabric;
import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Drives one worker: a round of work, and the waits that spin on it and then sleep. */
final class Progress {
    /** A spinning wait looks at the clock once in this many rounds. */
    private static final int ROUNDS_PER_LOOK = 32;

    private static final int ROUNDS_PER_REVIEW = 256;
    private static final int TASKS_PER_ROUND = 256;
    private static final Duration LONGEST = Duration.ofDays(100 * 365);

    private final Hub hub;
    private final EventLoop loop;
    private final ProgressList roster;
    private final long spinNanos;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile boolean tasksDue;
    private boolean running;
    private boolean takesTasks = true;

    /** What a callback has asked for, and what must wait until the round is over. */
    private @Nullable Runnable afterRound;

    Progress(Hub hub, Fabric fabric) {
        this.hub = hub;
        loop = fabric.loop();
        roster = new ProgressList(fabric.transports());
        spinNanos = hub.settings.get(Keys.SPIN_TIME);
    }

    boolean isRunning() {
        return running;
    }

    int run() {
        refuseInCallback();
        running = true;
        int work;
        try {
            work = loop.poll() + roster.progress();
            if (hub.choresDue || tasksDue) {
                work += doChores();
            }
            work += roster.drain();
        } finally {
            running = false;
        }
        if ((++hub.rounds & (ROUNDS_PER_REVIEW - 1)) == 0) {
            roster.review();
        }
        if (afterRound != null) {
            runAfterRound(afterRound);
        }
        return work;
    }

    int drainTransports() {
        return roster.drain();
    }

    private boolean hasChores() {
        return !hub.dispatcher.isEmpty() || !hub.callbacks.isEmpty() || tasksDue;
    }

    private int doChores() {
        int work = hub.dispatcher.isEmpty() ? 0 : hub.dispatcher.run();
        work += tasksDue ? runTasks() : 0;
        work += hub.callbacks.run();
        work += hub.budget.isCalm() ? 0 : hub.budget.review(false);
        boolean more = hasChores();
        hub.choresDue = more || !hub.budget.isCalm();
        // Zero must mean that another round would find nothing either.
        return work == 0 && more ? 1 : work;
    }

    private int runTasks() {
        tasksDue = false;
        int count = 0;
        for (Runnable task; count < TASKS_PER_ROUND && (task = tasks.poll()) != null; count++) {
            hub.callbacks.call(Runnable::run, task);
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
        synchronized (tasks) {
            if (!takesTasks) {
                return false;
            }
            tasks.add(task);
        }
        tasksDue = true;
        loop.wakeUp();
        return true;
    }

    void wakeUp() {
        woken.set(true);
        loop.wakeUp();
    }

    /** Prepares for sleep in another event loop. */
    boolean arm() {
        refuseInCallback();
        return !takeWakeUp() && armAll();
    }

    private boolean armAll() {
        if (hasChores() || hub.budget.review(true) > 0) {
            return false;
        }
        return roster.arm() && loop.arm() && !hasChores();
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
        for (int rounds = timeoutNanos == 0 ? ROUNDS_PER_LOOK : 1; ; rounds++) {
            int work = run();
            if ((condition == null ? work > 0 : condition.getAsBoolean()) || (untilWoken && takeWakeUp())) {
                return true;
            }
            if (hub.guard.isClosed()) {
                throw new IllegalStateException("the worker was closed during the wait");
            }
            worked |= work > 0;
            if (rounds < ROUNDS_PER_LOOK) {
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
            if (now - idleSince < spinNanos) {
                if (now != idleSince) {
                    loop.relax();
                }
            } else if (armAll()) {
                loop.sleep(timeoutNanos - (now - start));
                rounds = ROUNDS_PER_LOOK - 1;
            }
        }
    }

    private boolean takeWakeUp() {
        return woken.get() && woken.getAndSet(false);
    }

    /** Runs the last tasks and callbacks of a worker that is closing. */
    void finish() {
        synchronized (tasks) {
            takesTasks = false;
        }
        running = true;
        while (!tasks.isEmpty() || !hub.callbacks.isEmpty()) {
            runTasks();
            hub.callbacks.run();
        }
        running = false;
    }

    private void refuseInCallback() {
        if (running) {
            throw new IllegalStateException("a callback may start operations, but not make progress or wait");
        }
    }
}
