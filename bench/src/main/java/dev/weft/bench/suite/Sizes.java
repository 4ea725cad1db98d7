package dev.weft.bench.suite;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.NativeUcx;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Summary;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.report.Axis;
import dev.weft.bench.report.Chart;
import dev.weft.bench.report.LineChart;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Latency and bandwidth at every power of two from 8 B to 64 MiB. One pair of processes runs through all sizes. */
public final class Sizes implements Suite {
    private static final List<Long> ALL =
            LongStream.rangeClosed(3, 26).map(power -> 1L << power).boxed().toList();
    private static final List<Long> FEW = List.of(8L, 512L, 4L << 10, 32L << 10, 256L << 10, 16L << 20);

    @Override
    public String name() {
        return "sizes";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        List<List<Case>> groups = new ArrayList<>();
        for (Transport transport : Transport.values()) {
            groups.add(sweep(transport, Workload.PING_PONG, Metric.LATENCY, quick));
            groups.add(sweep(transport, Workload.ONE_WAY, Metric.BANDWIDTH, quick));
        }
        return groups;
    }

    @Override
    public Effort effort(boolean quick) {
        return quick ? new Effort(1, 0.1) : new Effort(3, 0.15);
    }

    @Override
    public boolean admits(Contender contender) {
        return contender.sweepsSizes();
    }

    @Override
    public List<Chart> charts(Results results) {
        return groups(false).stream().map(group -> chart(group, results)).toList();
    }

    private static List<Case> sweep(Transport transport, String test, Metric metric, boolean quick) {
        return (quick ? FEW : ALL)
                .stream()
                        .map(size -> new Case(new Workload(transport, test, size), metric).against(NativeUcx.NAME, 1.0))
                        .toList();
    }

    private Chart chart(List<Case> group, Results results) {
        Metric metric = group.getFirst().metric();
        Transport transport = group.getFirst().workload().transport();
        LineChart chart = new LineChart(
                metric.name() + "-" + transport.label(),
                (metric.lowerIsBetter() ? "One-way latency" : "Bandwidth") + " over " + transport.description(),
                Axis::ofSizes,
                metric);
        for (Case each : group) {
            for (Summary summary : results.summaries(name(), each)) {
                chart.add(summary.contender(), (double) each.workload().size(), summary.median());
            }
        }
        return chart;
    }
}
