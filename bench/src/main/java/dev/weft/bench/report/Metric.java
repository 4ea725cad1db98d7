package dev.weft.bench.report;

import dev.weft.bench.contender.Case;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** The way in which a case's time is shown. */
enum Metric {
    LATENCY("latency", "µs"),
    RATE("rate", "million/s"),
    BANDWIDTH("bandwidth", "GiB/s"),
    TIME("time", "ms");

    private static final long LARGEST_RATE_SIZE = 1024;

    final String title;
    final String unit;

    Metric(String title, String unit) {
        this.title = title;
        this.unit = unit;
    }

    static Metric of(Case measured) {
        if (measured.operation().isSpark()) {
            return TIME;
        }
        return measured.operation().isPingPong() ? LATENCY : measured.size() <= LARGEST_RATE_SIZE ? RATE : BANDWIDTH;
    }

    /** Returns the figure for a message that took this long, with three significant digits. */
    static String format(Case measured, double nanos) {
        return round(
                switch (of(measured)) {
                    case LATENCY -> nanos / 1e3;
                    case RATE -> 1e3 / nanos;
                    case BANDWIDTH -> (double) measured.size() / nanos * 1e9 / (1 << 30);
                    case TIME -> nanos / 1e6;
                },
                3);
    }

    /** Keeps trailing zeros, which are significant. */
    static String round(double figure, int digits) {
        BigDecimal rounded = BigDecimal.valueOf(figure).round(new MathContext(digits));
        int decimals = Math.max(0, digits - rounded.precision() + rounded.scale());
        return String.format(Locale.US, "%,." + decimals + "f", rounded);
    }
}
