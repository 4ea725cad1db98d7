package dev.weft.internal.worker;

/** Tells for how long a number has been the same, as far as samples of it show. */
final class Unchanged {
    private long value;
    private long sinceNanos;

    Unchanged(long now) {
        sinceNanos = now;
    }

    /** Takes a sample, and returns the nanoseconds since the first that had this value. */
    long sample(long latest, long now) {
        if (latest != value) {
            value = latest;
            sinceNanos = now;
        }
        return now - sinceNanos;
    }
}
