package dev.weft.bench.measure;

import dev.weft.bench.contender.Instance;
import dev.weft.bench.contender.Workload;

/**
 * One comparison. Cases with equal workloads share their runs.
 *
 * @param target the least ratio that is acceptable, or 0 if the case only reports
 * @param rival an index into its suite's rivals. Cases that differ only in this share a name and a line of a table
 */
public record Case(Workload workload, Metric metric, double target, int rival) {
    public Case(Workload workload, Metric metric, double target) {
        this(workload, metric, target, 0);
    }
    /** Returns a name such as {@code tcp/tag_bw/64K} or {@code tcp/tag_bw/64K:cpu}. */
    public String id() {
        return workload.id() + (metric.figure().equals(Instance.TIME) ? "" : ":" + metric.figure());
    }

    public Case withTarget(double ratio) {
        return against(rival, ratio);
    }

    public Case against(int otherRival, double ratio) {
        return new Case(workload, metric, ratio, otherRival);
    }

    public Case withWorkload(Workload other) {
        return new Case(other, metric, target, rival);
    }

    /** Returns the case with another size, for which it has no target. */
    public Case withSize(long size) {
        Workload resized = workload.withSize(size);
        return new Case(resized, metric.equals(Metric.speedOf(workload)) ? Metric.speedOf(resized) : metric, 0, rival);
    }

    /** Returns a figure in the metric's unit, with three significant digits. */
    public String format(double nanos) {
        return Metric.round(metric.conversion().toUnit(nanos, workload.size()), 3);
    }
}
