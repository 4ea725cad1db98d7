package dev.weft.cli.perftest;

import java.util.Arrays;

/**
 * Times a round as ucx_perftest does: means from the elapsed time, and a percentile of the last 2,048 samples.
 *
 * <p>Reading the clock costs several times as much as a small send. So where iterations are shorter than a given time,
 * one sample is the mean of a group of them that lasts about that long.
 */
final class Meter {
    private static final int SAMPLES = 2048;
    private static final int LARGEST_GROUP = 1 << 16;

    private final double[] samples = new double[SAMPLES];
    private final long sampleNanos;
    private final long length;
    private final int messagesPerIteration;
    private final double rank;

    private int group = 1;
    private long sampleCount;
    private long iterations;
    private long startNanos;
    private long lastNanos;
    private long reportedIterations;
    private long reportedNanos;

    Meter(Parameters parameters, long sampleNanos) {
        this.sampleNanos = sampleNanos;
        length = parameters.length();
        messagesPerIteration =
                TestKind.named(parameters.test).filter(TestKind::isPingPong).isPresent() ? 2 : 1;
        rank = parameters.percentile;
    }

    void start(long nowNanos) {
        sampleCount = 0;
        iterations = 0;
        reportedIterations = 0;
        startNanos = nowNanos;
        lastNanos = nowNanos;
        reportedNanos = nowNanos;
    }

    /** Returns how many iterations to run before the next sample. */
    int group() {
        return group;
    }

    long iterations() {
        return iterations;
    }

    long nanosSinceReport() {
        return lastNanos - reportedNanos;
    }

    /** Records that this many iterations have run since the sample before. */
    void sample(int count, long nowNanos) {
        samples[(int) (sampleCount++ & (SAMPLES - 1))] = (double) (nowNanos - lastNanos) / count;
        iterations += count;
        lastNanos = nowNanos;
    }

    /** Sets the size of a group from the time that some recent iterations took. */
    void regroup(long count, long nanos) {
        group = Math.clamp(sampleNanos * count / Math.max(nanos, 1), 1, LARGEST_GROUP);
    }

    /** Returns the figures, and starts a new interval for the recent mean. */
    Result report(long nowNanos) {
        double[] sorted = Arrays.copyOf(samples, (int) Math.min(sampleCount, SAMPLES));
        Arrays.sort(sorted);
        double percentile = sorted.length == 0 ? 0 : sorted[(int) ((sorted.length - 1) * rank / 100)];
        Result result = new Result(
                iterations,
                length,
                percentile / messagesPerIteration,
                mean(nowNanos - reportedNanos, iterations - reportedIterations),
                mean(nowNanos - startNanos, iterations));
        reportedNanos = nowNanos;
        reportedIterations = iterations;
        return result;
    }

    private double mean(long nanos, long count) {
        return (double) nanos / (double) count / messagesPerIteration;
    }
}
