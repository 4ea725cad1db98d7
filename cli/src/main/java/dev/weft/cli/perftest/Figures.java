package dev.weft.cli.perftest;

import java.util.List;
import java.util.Locale;

/** ucx_perftest's columns: iterations, three times in microseconds, two bandwidths and two rates. */
final class Figures {
    private Figures() {}

    static String format(String format, Result result) {
        return String.format(
                Locale.ROOT,
                format,
                result.iterations(),
                result.percentileNanos() / 1000,
                result.recentNanos() / 1000,
                result.overallNanos() / 1000,
                result.mebibytesPerSecond(result.recentNanos()),
                result.mebibytesPerSecond(result.overallNanos()),
                Result.perSecond(result.recentNanos()),
                Result.perSecond(result.overallNanos()));
    }

    /** Formats the four figures that several threads have together: iterations, mean time, total bandwidth and rate. */
    static String formatTotal(String format, List<Result> results) {
        double rate = results.stream()
                .mapToDouble(result -> Result.perSecond(result.overallNanos()))
                .sum();
        Result first = results.getFirst();
        return String.format(
                Locale.ROOT,
                format,
                first.iterations(),
                results.stream().mapToDouble(Result::overallNanos).average().orElseThrow() / 1000,
                first.mebibytesPerSecond(1e9 / rate),
                rate);
    }
}
