package dev.weft.cli.perftest;

/**
 * A thread's figures so far. Times are for one message, so half of a ping-pong's iteration.
 *
 * @param recentNanos the mean since the report before
 * @param overallNanos the mean since the start
 */
record Result(long iterations, long length, double percentileNanos, double recentNanos, double overallNanos) {
    static double perSecond(double nanos) {
        return 1e9 / nanos;
    }

    double mebibytesPerSecond(double nanos) {
        return perSecond(nanos) * (double) length / (1 << 20);
    }
}
