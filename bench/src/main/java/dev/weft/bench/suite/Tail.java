package dev.weft.bench.suite;

import dev.weft.bench.contender.Aeron;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Percentile;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Summary;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.report.Axis;
import dev.weft.bench.report.Chart;
import dev.weft.bench.report.LineChart;
import java.util.List;
import java.util.Locale;

/** Round trips at a fixed offered rate, by percentile. */
public final class Tail implements Suite {
    private static final Workload WORKLOAD = new Workload(Transport.SHM, Workload.PACED, Long.BYTES);
    private static final List<Double> RANKS_WITH_TARGETS = List.of(50.0, 99.9);

    @Override
    public String name() {
        return "tail";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        return List.of(Percentile.ALL.stream().map(Tail::caseOf).toList());
    }

    @Override
    public Effort effort(boolean quick) {
        return quick ? new Effort(1, 2) : new Effort(3, 3);
    }

    @Override
    public List<Chart> charts(Results results) {
        String title = String.format(
                Locale.ROOT, "Round trip of 8 B over shared memory, at %,d messages a second", Workload.PACED_RATE);
        LineChart chart = new LineChart("percentiles-shm", title, Axis::ofPercentiles, Metric.LATENCY);
        for (Percentile each : Percentile.ALL) {
            for (Summary summary : results.summaries(name(), caseOf(each))) {
                chart.add(summary.contender(), each.rarity(), summary.median());
            }
        }
        return List.of(chart);
    }

    private static Case caseOf(Percentile percentile) {
        Case plain = new Case(WORKLOAD, percentile.metric());
        return RANKS_WITH_TARGETS.contains(percentile.rank()) ? plain.against(Aeron.NAME, 1.0) : plain;
    }
}
