package dev.weft.internal.transport.ring;

/**
 * Keeps a reader off the heels of a writer that streams at full speed. Otherwise each cache line goes back and forth
 * between the two while it is being filled, and both run at half their pace. So a reader that has caught up with such a
 * writer rests for a moment. One that answers, or whose writer is slower, never does.
 */
final class Pacer {
    static final int FRAMES_PER_STRETCH = 128;
    static final long LONGEST_GAP_NANOS = 128;
    static final long REST_NANOS = 4_000;

    /** How many stretches to pass over after a rest in which nothing came, as when one thread drives both sides. */
    static final int PENALTY = 64;

    private long nextLook;
    private long startPosition;
    private long startWritten = -1;
    private long startNanos;

    /** Tells whether a stretch has been read since {@link #startsRest} was last asked. */
    boolean isDue(long position) {
        return position >= nextLook;
    }

    /**
     * Judges the stretch that ends here, where the ring is empty.
     *
     * @param span how much of the ring a typical frame takes
     * @param written how far this side has written its own ring
     */
    boolean startsRest(long position, int span, long written, long nowNanos) {
        long frames = (position - startPosition) / span;
        boolean streaming = written == startWritten && nowNanos - startNanos < frames * LONGEST_GAP_NANOS;
        startPosition = position;
        startWritten = written;
        startNanos = nowNanos;
        nextLook = position + (long) FRAMES_PER_STRETCH * span;
        return streaming;
    }

    boolean isResting(long written, long nowNanos) {
        return written == startWritten && nowNanos - startNanos < REST_NANOS;
    }

    void onRestedInVain() {
        nextLook += PENALTY * (nextLook - startPosition);
    }
}
