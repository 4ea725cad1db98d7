package dev.weft.internal.session.striping;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.Lane;

/** One socket of a {@link StripedLane}, with its speed and backlog as the peer's confirmations show them. */
final class Stripe {
    /** The speed is that of about this much busy time, which is long enough that a shaper's burst does not count. */
    private static final double MEMORY_NANOS = 100e6;

    /** How much sending time a confirmation covers, so that a fast link does not need one for each frame. */
    private static final double CONFIRMATION_NANOS = 250e3;

    final Lane lane;

    /** The lengths of its DATA frames. */
    long dataBytes;

    /** Whether it has carried data since this was last cleared. */
    boolean used;

    private final EventLoop loop;

    // Positions of the lane: the end of what is being timed, of what has been asked about, and of what has been
    // counted.
    private long timedEnd;
    private long askedEnd;
    private long countedEnd;

    private long countedAtNanos;
    private double bytes;
    private double nanos;

    Stripe(Lane lane, EventLoop loop) {
        this.lane = lane;
        this.loop = loop;
    }

    /** Times what the lane has been given since it was at a position. */
    void onSent(long start) {
        if (isIdle()) {
            countedEnd = start;
            countedAtNanos = loop.nanoTime();
        }
        timedEnd = lane.position();
    }

    boolean isConfirmationDue() {
        return !isTimed() || nanosFor(timedEnd - Math.max(askedEnd, countedEnd)) >= CONFIRMATION_NANOS;
    }

    void confirm() {
        if (lane.position() > askedEnd) {
            askedEnd = lane.position();
            lane.confirm();
        }
    }

    /** Counts what has been confirmed since the last call. */
    void measure() {
        long confirmed = lane.confirmed();
        if (isIdle() || confirmed <= countedEnd) {
            return;
        }
        long now = loop.nanoTime();
        long elapsed = Math.max(1, now - countedAtNanos);
        double kept = MEMORY_NANOS / (MEMORY_NANOS + elapsed);
        bytes = kept * bytes + (confirmed - countedEnd);
        nanos = kept * nanos + elapsed;
        countedEnd = confirmed;
        countedAtNanos = now;
    }

    /** Tells whether all that it has timed is confirmed. */
    boolean isIdle() {
        return countedEnd >= timedEnd;
    }

    /** Returns how soon a further frame would have arrived. Without a known speed, it takes one frame at a time. */
    double nanosToDeliver(int length) {
        if (!isTimed()) {
            return isIdle() ? 0 : Double.POSITIVE_INFINITY;
        }
        return nanosFor((isIdle() ? 0 : lane.position() - countedEnd) + length);
    }

    void forgetSpeed() {
        bytes = 0;
        nanos = 0;
    }

    private boolean isTimed() {
        return bytes > 0;
    }

    private double nanosFor(long count) {
        return count * nanos / bytes;
    }
}
