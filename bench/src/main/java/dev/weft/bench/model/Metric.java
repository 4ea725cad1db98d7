package dev.weft.bench.model;

import java.math.BigDecimal;
import java.util.Objects;
import java.util.function.ToDoubleBiFunction;

/** A figure that is read off a measurement. */
public record Metric(
        String name, String unit, boolean lowerIsBetter, ToDoubleBiFunction<Workload, Measurement> reader) {
    public static final Metric LATENCY = new Metric("latency", "us", true, (_, run) -> run.nanos() / 1000);
    public static final Metric RATE = new Metric("rate", "million/s", false, (_, run) -> 1000 / run.nanos());
    public static final Metric BANDWIDTH = new Metric(
            "bandwidth", "MiB/s", false, (workload, run) -> (double) workload.size() / (1 << 20) * 1e9 / run.nanos());

    /** Returns the round trip at one of {@link Measurement#PERCENTILES}. */
    public static Metric percentile(double rank) {
        return new Metric(
                "round trip p" + BigDecimal.valueOf(rank).stripTrailingZeros().toPlainString(),
                "us",
                true,
                (_, run) -> Objects.requireNonNull(run.nanosByPercentile().get(rank)) / 1000);
    }

    /** Returns how many times as fast the first figure is as the second. */
    public double speedRatio(double figure, double other) {
        return lowerIsBetter ? other / figure : figure / other;
    }
}
