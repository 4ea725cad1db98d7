package dev.weft.internal.transport.tcp;

import dev.weft.internal.io.EventLoop;

/**
 * Decides when one lane reads. Normally it waits until the event loop reports input. After traffic it is
 * <em>polled</em> for a while instead: every progress call reads it, which saves the {@code epoll_wait} before each
 * read.
 */
final class ReadPolicy {
    /**
     * After so many polled reads that brought input, the channel's interest is dropped. The kernel then has no epoll
     * entry to wake for each packet.
     */
    private static final int READS_BEFORE_UNWATCHING = 32;

    /** Each read takes the socket's lock, so reading without a pause keeps the kernel waiting with the next packet. */
    private static final long PAUSE_AFTER_EMPTY_READ_NANOS = 400;

    /** Ends that pause on a host whose clock ticks only in milliseconds. */
    private static final int MOST_SKIPPED_TURNS = 32;

    /** A lane is busy after so many reads and writes in quick succession. */
    private static final int BUSY_STREAK = 8;

    private final Scheduler.Reader reader;
    private final Scheduler scheduler;
    private final EventLoop loop;

    /** The lane is in the scheduler's queue of readers. */
    private boolean queued;

    /** There is known work, so the next turn is not skipped and the worker does not sleep before it. */
    private boolean required;

    private boolean polled;
    private int emptyReads;
    private int readsWithInput;
    private long nextReadNanos;
    private int skipsLeft;
    private long lastTrafficRound;
    private int streak;

    ReadPolicy(Scheduler.Reader reader, Scheduler scheduler, EventLoop loop) {
        this.reader = reader;
        this.scheduler = scheduler;
        this.loop = loop;
    }

    /** Tells whether the event loop has to report input. */
    boolean needsEvents() {
        return readsWithInput < READS_BEFORE_UNWATCHING;
    }

    /** Asks for a turn, before which the worker must not sleep. */
    void requestTurn() {
        required = true;
        enqueue();
    }

    /** Starts or prolongs polling if it can, because input is likely after traffic. */
    void expectInput() {
        emptyReads = 0;
        polled = polled || scheduler.takePollingSlot(countTraffic());
        if (polled) {
            enqueue();
        }
    }

    /** Counts traffic on a lane that is not polled, and returns whether the lane is busy. */
    private boolean countTraffic() {
        long round = scheduler.round();
        streak = round - lastTrafficRound < Scheduler.IDLE_ROUNDS ? Math.min(streak + 1, BUSY_STREAK) : 1;
        lastTrafficRound = round;
        return streak == BUSY_STREAK;
    }

    /** Returns false if this turn is to be skipped, because a read has only just found nothing. */
    boolean startTurn() {
        queued = false;
        if (polled && !required && emptyReads > 0 && skipsLeft-- > 0 && loop.nanoTime() - nextReadNanos < 0) {
            enqueue();
            return false;
        }
        required = false;
        return true;
    }

    /** Returns whether the lane is polled. */
    boolean onInput() {
        expectInput();
        if (polled && needsEvents()) {
            readsWithInput++;
        }
        return polled;
    }

    /** Returns whether the lane is still polled. */
    boolean onNoInput() {
        if (polled && ++emptyReads < Scheduler.IDLE_ROUNDS) {
            nextReadNanos = loop.nanoTime() + PAUSE_AFTER_EMPTY_READ_NANOS;
            skipsLeft = MOST_SKIPPED_TURNS;
            enqueue();
            return true;
        }
        stopPolling();
        return false;
    }

    /** Stops polling a lane that the scheduler has taken off its queue, and queues it again if it has known work. */
    void prepareToSleep() {
        queued = false;
        stopPolling();
        if (required) {
            enqueue();
        }
    }

    void stopPolling() {
        if (polled) {
            scheduler.releasePollingSlot();
        }
        polled = false;
        readsWithInput = 0;
    }

    private void enqueue() {
        if (!queued) {
            queued = true;
            scheduler.addReader(reader);
        }
    }
}
