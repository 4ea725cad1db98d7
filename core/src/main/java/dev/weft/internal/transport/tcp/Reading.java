package dev.weft.internal.transport.tcp;

/** When one lane reads: on the poller's word, or unasked while it is hot. */
final class Reading {
    /** After so many fruitful turns with no sleep, the poller's reports about a hot lane are only a cost. */
    private static final int TURNS_TO_MUTE = 32;

    /** Each read takes the socket's lock, so reading without a break keeps the kernel waiting with the next packet. */
    private static final long BREATHER_NANOS = 400;

    /** Ends the break on a host whose clock ticks only in milliseconds. */
    private static final int MOST_PASSES = 32;

    /** A lane is busy after so many reads and writes, each of which came before it would have cooled. */
    private static final int BUSY_STREAK = 8;

    private final TcpLane lane;
    private final Scheduler scheduler;
    private boolean queued;
    private boolean due;
    private boolean hot;
    private int idleTurns;
    private int fruitfulTurns;
    private long nextRead;
    private int passesLeft;
    private long lastColdRound;
    private int streak;

    Reading(TcpLane lane, Scheduler scheduler) {
        this.lane = lane;
        this.scheduler = scheduler;
    }

    /** Tells whether the poller need not watch for input. */
    boolean isMuted() {
        return fruitfulTurns == TURNS_TO_MUTE;
    }

    /** Asks for a turn, before which the worker must not sleep. */
    void demand() {
        due = true;
        enqueue();
    }

    /** Notes traffic, after which input is likely. */
    void warm() {
        idleTurns = 0;
        hot = hot || scheduler.takeHotPlace(isBusy());
        if (hot) {
            enqueue();
        }
    }

    /** Counts traffic on a lane that is not hot. */
    private boolean isBusy() {
        long round = scheduler.round();
        streak = round - lastColdRound < Scheduler.PATIENCE ? Math.min(streak + 1, BUSY_STREAK) : 1;
        lastColdRound = round;
        return streak == BUSY_STREAK;
    }

    /** Returns false if this turn is to pass, because the last has only just found nothing. */
    boolean startTurn() {
        queued = false;
        if (hot && !due && idleTurns > 0 && passesLeft-- > 0 && System.nanoTime() - nextRead < 0) {
            enqueue();
            return false;
        }
        due = false;
        return true;
    }

    /** Returns whether the lane is hot. */
    boolean onInput() {
        warm();
        if (hot && !isMuted()) {
            fruitfulTurns++;
        }
        return hot;
    }

    /** Returns whether the lane stays hot. */
    boolean onNoInput() {
        if (hot && ++idleTurns < Scheduler.PATIENCE) {
            nextRead = System.nanoTime() + BREATHER_NANOS;
            passesLeft = MOST_PASSES;
            enqueue();
            return true;
        }
        cool();
        return false;
    }

    /** Leaves the lane to the poller, and queues it again only if a turn is due. */
    void prepareToSleep() {
        queued = false;
        cool();
        if (due) {
            enqueue();
        }
    }

    void cool() {
        if (hot) {
            scheduler.leaveHotPlace();
        }
        hot = false;
        fruitfulTurns = 0;
    }

    private void enqueue() {
        if (!queued) {
            queued = true;
            scheduler.addReader(lane);
        }
    }
}
