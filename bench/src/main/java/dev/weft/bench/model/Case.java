package dev.weft.bench.model;

import java.util.ArrayList;
import java.util.List;

/** One line of comparison: a figure of a workload, and what Weft aims for in it. */
public record Case(Workload workload, Metric metric, List<Target> targets) {
    /** Weft should be at least this many times as fast as that contender. */
    public record Target(String rival, double ratio) {}

    public Case(Workload workload, Metric metric) {
        this(workload, metric, List.of());
    }

    /** Returns this case with further targets against one rival. */
    public Case against(String rival, double... ratios) {
        List<Target> all = new ArrayList<>(targets);
        for (double ratio : ratios) {
            all.add(new Target(rival, ratio));
        }
        return new Case(workload, metric, all.stream().distinct().toList());
    }
}
