package dev.weft.bench.turns;

import dev.weft.bench.model.Case;
import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Summary;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** All runs of one case, as a line of the table. */
record Outcome(Case measured, List<Turns> runs) {
    private static final String LINE = "%-24s %-9s %10s %10s %7s %8s  %-6s  %s";

    static String heading(Comparison comparison) {
        return LINE.formatted(
                "case",
                "unit",
                comparison.subject().name(),
                comparison.baseline().name(),
                "ratio",
                "overall",
                "target",
                "each run's ratio");
    }

    /** Returns the median ratio of neighbouring turns. */
    double ratio() {
        return medianOf(Turns::ratios);
    }

    boolean meets(double target) {
        return ratio() >= target;
    }

    String toLine(double target) {
        return LINE.formatted(
                measured.workload().id(),
                measured.metric().unit(),
                figure(Turns::subject),
                figure(Turns::baseline),
                times(ratio()),
                times(medianOf(run -> List.of(run.overallRatio()))),
                meets(target) ? "met" : "MISSED",
                runs.stream().map(run -> times(Summary.medianOf(run.ratios()))).collect(Collectors.joining(" ")));
    }

    private String figure(Function<Turns, List<Double>> nanos) {
        double figure = measured.metric().reader().applyAsDouble(measured.workload(), new Measurement(medianOf(nanos)));
        return String.format(Locale.ROOT, figure < 100 ? "%.3f" : "%.0f", figure);
    }

    private double medianOf(Function<Turns, List<Double>> figures) {
        return Summary.medianOf(runs.stream().map(figures).flatMap(List::stream).toList());
    }

    private static String times(double ratio) {
        return String.format(Locale.ROOT, "%.2fx", ratio);
    }
}
