package dev.weft.collectives;

import dev.weft.Status;
import dev.weft.WeftException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** How a rank waits. It spins briefly and then sleeps, though only in short naps while it waits for shared memory. */
final class Waiter {
    private static final int ENDED = -1;
    private static final int SPINS_PER_CHECK = 16;
    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(20);

    /** Giving way lets a rank run that shares this one's processor, and costs little if there is none. */
    private static final long YIELD_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final long LONGEST_NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long FIRST_INQUIRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LONGEST_INQUIRY_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LocalRank local;

    /** When a program that only tests its requests is next taken to be stalled. */
    private long nextInquiryOfTests = System.nanoTime();

    Waiter(LocalRank local) {
        this.local = local;
    }

    /** Waits for what progress brings about, with an action that makes it come soon if the thread is interrupted. */
    boolean await(BooleanSupplier condition, Runnable onInterrupt, long timeoutNanos) {
        return await(
                new Task() {
                    @Override
                    boolean advance() {
                        return condition.getAsBoolean();
                    }

                    @Override
                    void interrupt() {
                        onInterrupt.run();
                    }
                },
                timeoutNanos);
    }

    /** Returns whether the task has ended. */
    boolean await(Task task, long timeoutNanos) {
        if (timeoutNanos == 0) {
            return test(task);
        }
        return task.advance() || spin(task) == ENDED || awaitLong(task, timeoutNanos) || inquireNowAndThen(task);
    }

    private boolean test(Task task) {
        local.progress();
        return task.advance() || inquireNowAndThen(task);
    }

    /** Serves waits that are too short to stall. It returns false, for the task has not ended. */
    private boolean inquireNowAndThen(Task task) {
        if (System.nanoTime() - nextInquiryOfTests > 0) {
            nextInquiryOfTests = System.nanoTime() + FIRST_INQUIRY_NANOS;
            inquire(task);
        }
        return false;
    }

    /** Returns {@link #ENDED}, or how much work the worker did. */
    private int spin(Task task) {
        int work = 0;
        for (int round = 0; round < SPINS_PER_CHECK; round++) {
            if (round < SPINS_PER_CHECK - 1 && task.polls()) {
                Thread.onSpinWait();
            } else {
                work += local.progress();
            }
            if (task.advance()) {
                return ENDED;
            }
        }
        return work;
    }

    private boolean awaitLong(Task task, long timeoutNanos) {
        long start = System.nanoTime();
        long busyUntil = start;
        long nextInquiry = start + FIRST_INQUIRY_NANOS;
        long position = 0;
        boolean interrupted = false;
        try {
            while (true) {
                int work = spin(task);
                long now = System.nanoTime();
                if (work == ENDED || now - start >= timeoutNanos) {
                    return work == ENDED;
                }
                if (Thread.interrupted()) {
                    interrupted = true;
                    task.interrupt();
                }
                long reached = task.position() + local.operations.position();
                if (work > 0 || reached != position) {
                    position = reached;
                    busyUntil = now;
                }
                if (now - nextInquiry >= 0) {
                    nextInquiry = now + Math.min(now - start, LONGEST_INQUIRY_PAUSE_NANOS);
                    inquire(task);
                }
                long idle = now - busyUntil;
                local.gossipIfDue();
                if (idle > SPIN_NANOS && pause(task, idle, timeoutNanos - (now - start))) {
                    busyUntil = System.nanoTime();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void inquire(Task task) {
        if (!local.hasLeft()) {
            task.onStalled();
            local.operations.onStalled();
        }
    }

    /** Returns whether something has happened. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on it.
    private boolean pause(Task task, long idleNanos, long mostNanos) {
        boolean polls = task.polls() || local.operations.anyPolls();
        if (local.hasLeft() || (polls && idleNanos < YIELD_NANOS)) {
            Thread.yield();
            return false;
        }
        long nanos = polls ? Math.min(idleNanos / 16, LONGEST_NAP_NANOS) : LONGEST_SLEEP_NANOS;
        try {
            return local.worker.awaitProgress(
                            Duration.ofNanos(Math.min(Math.min(nanos, mostNanos), local.membership.nanosUntilGossip())))
                    && !polls;
        } catch (WeftException failure) {
            if (!failure.status().equals(Status.INTERRUPTED)) {
                throw failure;
            }
            return false;
        }
    }
}
