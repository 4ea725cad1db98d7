package dev.weft.internal.multilane;

/** Estimates a member's speed from its acknowledgements, over the time in which it had bytes under way. */
final class Throughput {
    private static final double WEIGHT_OF_SAMPLE = 0.3;

    private final long sampleNanos;
    private long bytes;
    private long nanos;
    private double bytesPerNano;

    /** @param sampleNanos long enough that acknowledgements which are read together do not count as speed */
    Throughput(long sampleNanos) {
        this.sampleNanos = sampleNanos;
    }

    void add(long arrived, long elapsedNanos) {
        bytes += arrived;
        nanos += elapsedNanos;
        if (nanos >= sampleNanos) {
            endSample();
        }
    }

    /** Uses what there is of a sample. */
    void endSample() {
        if (bytes > 0) {
            double sample = (double) bytes / Math.max(1, nanos);
            bytesPerNano = isKnown() ? bytesPerNano + WEIGHT_OF_SAMPLE * (sample - bytesPerNano) : sample;
        }
        bytes = 0;
        nanos = 0;
    }

    boolean isKnown() {
        return bytesPerNano > 0;
    }

    /** Returns how long so many bytes take, or 0 if that is unknown. */
    double nanosFor(long count) {
        return isKnown() ? count / bytesPerNano : 0;
    }

    void forget() {
        bytes = 0;
        nanos = 0;
        bytesPerNano = 0;
    }
}
