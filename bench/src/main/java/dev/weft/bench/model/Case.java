package dev.weft.bench.model;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/**
 * One line of comparison: a figure of a workload, and what Weft aims for in it.
 *
 * @param limit what Weft's own figure should stay under
 */
public record Case(Workload workload, Metric metric, List<Target> targets, OptionalDouble limit) {
    /** Weft should be at least this many times as fast as that contender. */
    public record Target(String rival, double ratio) {}

    public Case(Workload workload, Metric metric) {
        this(workload, metric, List.of(), OptionalDouble.empty());
    }

    /** Returns this case with further targets against one rival. */
    public Case against(String rival, double... ratios) {
        List<Target> all = new ArrayList<>(targets);
        for (double ratio : ratios) {
            all.add(new Target(rival, ratio));
        }
        return new Case(workload, metric, all.stream().distinct().toList(), limit);
    }

    public Case under(double figure) {
        return new Case(workload, metric, targets, OptionalDouble.of(figure));
    }

    public boolean isSameFigureAs(Case other) {
        return workload.equals(other.workload) && metric.name().equals(other.metric.name());
    }
}
