package dev.weft.internal.io.loop;

import java.time.Duration;

/**
 * Makes a virtual thread that keeps a worker busy give up its carrier now and then, since the JDK never preempts it.
 *
 * <p>{@link Thread#yield()} is not enough. A carrier stays with one of the scheduler's queues until it finds that queue
 * empty, and a thread that yields goes back into it. So the thread sleeps for a moment. Several such threads can still
 * keep a queue from ever being empty. So those that have had to wait for a carrier also sleep all at once, at the start of each
 * period of the monotonic clock.
 */
public final class TimeSlice {
    private static final long SLICE_NANOS = 10_000_000;

    /** After a shorter pause, the thread can be back in the queue before its carrier has looked at that again. */
    private static final long SHORTEST_PAUSE_NANOS = 50_000;

    private static final long PERIOD_NANOS = 100_000_000;

    /** Long enough for dozens of threads to take a carrier in turn, and to notice that they should pause. */
    private static final long COMMON_PAUSE_NANOS = 5_000_000;

    /** How long a thread joins the common pauses after it was late. */
    private static final long CONTENDED_NANOS = 3 * PERIOD_NANOS;

    /** A timer alone does not make a thread this late. */
    private static final long LATE_NANOS = 2_000_000;

    /** The most that is counted between two polls, because the thread may have been blocked elsewhere. */
    private static final long LONGEST_STEP_NANOS = 1_000_000;

    /** A thread that drives many workers has one slice for all of them. */
    private static final ThreadLocal<TimeSlice> OF_THREAD = ThreadLocal.withInitial(TimeSlice::new);

    private long lastPoll = System.nanoTime();
    private long usedNanos;
    private long contendedUntil = lastPoll;

    private TimeSlice() {}

    /** Counts the time since the calling thread's last poll, and pauses if it is virtual and its slice is over. */
    static void onPoll() {
        if (Thread.currentThread().isVirtual()) {
            OF_THREAD.get().count();
        }
    }

    /** Starts a new slice for the calling virtual thread, which has just been parked. */
    public static void onParked() {
        OF_THREAD.get().restart();
    }

    private void count() {
        long now = System.nanoTime();
        usedNanos += Math.min(now - lastPoll, LONGEST_STEP_NANOS);
        lastPoll = now;
        long commonPauseLeft = now - contendedUntil < 0 ? COMMON_PAUSE_NANOS - Math.floorMod(now, PERIOD_NANOS) : 0;
        if (usedNanos >= SLICE_NANOS || commonPauseLeft > 0) {
            long pause = Math.max(SHORTEST_PAUSE_NANOS, commonPauseLeft);
            sleep(pause);
            restart();
            if (lastPoll - now - pause >= LATE_NANOS) {
                contendedUntil = lastPoll + CONTENDED_NANOS;
            }
        }
    }

    private void restart() {
        usedNanos = 0;
        lastPoll = System.nanoTime();
    }

    /** Unlike a park, a sleep does not use up a permit that was meant for the caller's own next park. */
    private static void sleep(long nanos) {
        boolean interrupted = Thread.interrupted();
        try {
            Thread.sleep(Duration.ofNanos(nanos));
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
