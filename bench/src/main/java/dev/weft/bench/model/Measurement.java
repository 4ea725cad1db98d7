package dev.weft.bench.model;

import java.util.List;
import java.util.Map;

/**
 * The outcome of one run.
 *
 * @param nanos the time for one message: half a round trip in a ping-pong, and the inverse of the rate otherwise
 * @param nanosByPercentile for a paced run, the round trip at each of {@link #PERCENTILES}
 * @param cpuNanos the processor time of both ends for one message, or NaN if it was not measured
 */
public record Measurement(double nanos, Map<Double, Double> nanosByPercentile, double cpuNanos) {
    public static final List<Double> PERCENTILES = List.of(50.0, 75.0, 90.0, 97.0, 99.0, 99.7, 99.9, 99.97, 99.99);

    public Measurement(double nanos) {
        this(nanos, Map.of());
    }

    public Measurement(double nanos, Map<Double, Double> nanosByPercentile) {
        this(nanos, nanosByPercentile, Double.NaN);
    }

    public Measurement withCpu(double cpuNanos) {
        return new Measurement(nanos, nanosByPercentile, cpuNanos);
    }
}
