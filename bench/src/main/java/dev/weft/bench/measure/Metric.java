package dev.weft.bench.measure;

import dev.weft.bench.contender.Instance;
import dev.weft.bench.contender.Workload;
import dev.weft.bench.peer.Traffic;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/**
 * Which of a turn's figures a case compares, and how it is shown. Every figure is in nanoseconds, so less is better.
 *
 * @param figure its name in {@link Instance#takeTurn}
 */
public record Metric(String figure, String title, String unit, Conversion conversion) {
    public static final Metric LATENCY = micros(Instance.TIME, "latency");
    public static final Metric RATE = new Metric(Instance.TIME, "rate", "million/s", (nanos, _) -> 1e3 / nanos);
    public static final Metric BANDWIDTH =
            new Metric(Instance.TIME, "bandwidth", "GiB/s", (nanos, size) -> (double) size / nanos * 1e9 / (1 << 30));
    public static final Metric BIT_RATE =
            new Metric(Instance.TIME, "bandwidth", "Gbit/s", (nanos, size) -> (double) size * Byte.SIZE / nanos);
    public static final Metric PROCESSOR_TIME = micros(Instance.PROCESSOR_TIME, "processor time");

    private static final long LARGEST_RATE_SIZE = 1024;

    /** Turns a figure into the metric's unit, given the size of a message. */
    public interface Conversion {
        double toUnit(double nanos, long size);
    }

    public static Metric micros(String figure, String title) {
        return new Metric(figure, title, "µs", (nanos, _) -> nanos / 1e3);
    }

    public static Metric millis(String figure) {
        return new Metric(figure, "time", "ms", (nanos, _) -> nanos / 1e6);
    }

    /** Returns the usual way to show the time of a message. */
    public static Metric speedOf(Workload workload) {
        return Traffic.isPingPong(workload.operation()) || Traffic.isSerial(workload.operation())
                ? LATENCY
                : workload.size() <= LARGEST_RATE_SIZE ? RATE : BANDWIDTH;
    }

    /** Keeps trailing zeros, which are significant. */
    public static String round(double figure, int digits) {
        BigDecimal rounded = BigDecimal.valueOf(figure).round(new MathContext(digits));
        int decimals = Math.max(0, digits - rounded.precision() + rounded.scale());
        return String.format(Locale.US, "%,." + decimals + "f", rounded);
    }
}
