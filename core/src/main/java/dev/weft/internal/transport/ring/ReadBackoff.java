package dev.weft.internal.transport.ring;

/**
 * Makes a reader pause briefly when it has caught up with a writer that streams at full speed. Otherwise each cache line
 * moves back and forth between their cores while it is being filled, which halves the message rate. A reader that sends
 * replies, or whose writer is slower, never backs off, so latency does not suffer.
 */
final class ReadBackoff {
    /** The clock is read at most once in this many frames. */
    static final int FRAMES_PER_SAMPLE = 128;

    /** A writer streams if its frames are on average less than this far apart. */
    static final long LONGEST_GAP_NANOS = 128;

    /** Long enough for the writer to get so far ahead that a fast reader spends most of its time on finished lines. */
    static final long DURATION_NANOS = 8_000;

    /** How many samples to skip after a backoff in which nothing arrived, as when one thread drives both sides. */
    static final int SAMPLES_SKIPPED = 64;

    private final RingClock clock;
    private long nextSample;
    private long startPosition;
    private long startWritten = -1;
    private long startNanos;

    ReadBackoff(RingClock clock) {
        this.clock = clock;
    }

    /** Tells whether enough has been read to call {@link #start} again. */
    boolean isDue(long position) {
        return position >= nextSample;
    }

    /**
     * Measures the writer's rate since the last call, now that the ring is empty, and returns whether to back off.
     *
     * @param span how much of the ring a typical frame takes
     * @param written how far this side has written its own ring
     */
    boolean start(long position, int span, long written) {
        long nowNanos = clock.nanoTime();
        long frames = (position - startPosition) / span;
        boolean streaming = written == startWritten && nowNanos - startNanos < frames * LONGEST_GAP_NANOS;
        startPosition = position;
        startWritten = written;
        startNanos = nowNanos;
        nextSample = position + (long) FRAMES_PER_SAMPLE * span;
        return streaming;
    }

    /** Tells whether the backoff still lasts. It ends early if this side has sent a frame, which may be answered. */
    boolean isRunning(long written) {
        return written == startWritten && clock.nanoTime() - startNanos < DURATION_NANOS;
    }

    void onNothingArrived() {
        nextSample += SAMPLES_SKIPPED * (nextSample - startPosition);
    }
}
