package dev.weft.bench.suite;

import dev.weft.bench.contender.Aeron;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Summary;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.report.Axis;
import dev.weft.bench.report.Chart;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Round trips at a fixed offered rate, by percentile. */
public final class Tail implements Suite {
    private static final Workload WORKLOAD = new Workload(Transport.SHM, Workload.PACED, Long.BYTES);

    @Override
    public String name() {
        return "tail";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        return List.of(Stream.of(50.0, 99.9)
                .map(rank -> new Case(WORKLOAD, Metric.percentile(rank)).against(Aeron.NAME, 1.0))
                .toList());
    }

    @Override
    public Effort effort(boolean quick) {
        return quick ? new Effort(1, 2) : new Effort(5, 5);
    }

    @Override
    public List<Chart> charts(Results results) {
        String title = String.format(
                Locale.ROOT, "Round trip of 8 B over shared memory, at %,d messages a second", Workload.PACED_RATE);
        Chart chart = new Chart("percentiles-shm", title, Axis::ofPercentiles, Metric.LATENCY);
        for (double rank : Measurement.PERCENTILES) {
            for (Summary summary : results.summaries(WORKLOAD, Metric.percentile(rank))) {
                chart.add(summary.contender(), Axis.rarity(rank), summary.median());
            }
        }
        return List.of(chart);
    }
}
