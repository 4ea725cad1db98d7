package dev.weft.bench.model;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.DoubleStream;

/** One of the points at which a paced run reports its round trips. */
public record Percentile(double rank) {
    public static final List<Percentile> ALL = DoubleStream.of(50, 75, 90, 97, 99, 99.7, 99.9, 99.97, 99.99)
            .mapToObj(Percentile::new)
            .toList();

    /** Returns a name such as {@code p99.9}, under which a {@link Measurement} holds the nanoseconds. */
    public String name() {
        return "p" + BigDecimal.valueOf(rank).stripTrailingZeros().toPlainString();
    }

    public Metric metric() {
        return new Metric("round trip " + name(), "us", (_, run) -> run.get(name()) / 1000);
    }

    /** Returns one in how many samples is above it. */
    public double rarity() {
        return 100 / (100 - rank);
    }
}
