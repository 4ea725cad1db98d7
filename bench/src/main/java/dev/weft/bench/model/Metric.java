package dev.weft.bench.model;

import java.util.function.ToDoubleBiFunction;

/** A figure that is read off a measurement. */
public record Metric(String name, String unit, ToDoubleBiFunction<Workload, Measurement> reader) {
    public static final Metric LATENCY = new Metric("latency", "us", (_, run) -> run.nanos() / 1000);
    public static final Metric RATE = new Metric("rate", "million/s", (_, run) -> 1000 / run.nanos());
    public static final Metric BANDWIDTH = new Metric(
            "bandwidth", "MiB/s", (workload, run) -> (double) workload.size() / (1 << 20) * 1e9 / run.nanos());
    public static final Metric TIME = new Metric("time", "ms", (_, run) -> run.nanos() / 1e6);

    public boolean lowerIsBetter() {
        return !unit.endsWith("/s");
    }

    /** Returns how many times as good the first figure is as the second. */
    public double speedRatio(double figure, double other) {
        return lowerIsBetter() ? other / figure : figure / other;
    }
}
