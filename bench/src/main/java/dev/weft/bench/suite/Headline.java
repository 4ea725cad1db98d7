package dev.weft.bench.suite;

import static dev.weft.bench.model.Workload.ACTIVE_ONE_WAY;
import static dev.weft.bench.model.Workload.ACTIVE_PING_PONG;
import static dev.weft.bench.model.Workload.ONE_WAY;
import static dev.weft.bench.model.Workload.PING_PONG;

import dev.weft.bench.contender.Aeron;
import dev.weft.bench.contender.NativeUcx;
import dev.weft.bench.contender.TunedUcx;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.report.Chart;
import dev.weft.bench.report.RatioChart;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The figures that people quote. Of two targets against one rival, the first is the minimum and the second the goal. */
public final class Headline implements Suite {
    private static final String UCX = NativeUcx.NAME;
    private static final long SMALL = 8;
    private static final long MEDIUM = 64 << 10;
    private static final long LARGE = 1 << 20;

    @Override
    public String name() {
        return "headline";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        Stream<Case> always = Stream.of(
                shm(PING_PONG, SMALL, Metric.LATENCY).against(UCX, 1.0, 1.15).against(Aeron.NAME, 1.0),
                shm(ONE_WAY, SMALL, Metric.RATE).against(UCX, 1.5, 3).against(Aeron.NAME, 1.0),
                shm(ONE_WAY, LARGE, Metric.BANDWIDTH).against(UCX, 1.3, 2),
                tcp(PING_PONG, SMALL, Metric.LATENCY).against(UCX, 1.0, 1.2),
                tcp(ONE_WAY, SMALL, Metric.RATE).against(UCX, 5, 15),
                tcp(ONE_WAY, LARGE, Metric.BANDWIDTH).against(UCX, 2.5, 3.5).against(TunedUcx.TUNED_NAME, 1.0));
        Stream<Case> further = Stream.of(
                shm(ONE_WAY, MEDIUM, Metric.BANDWIDTH).against(UCX, 2),
                shm(ACTIVE_PING_PONG, SMALL, Metric.LATENCY).against(UCX, 1.0, 1.15),
                shm(ACTIVE_ONE_WAY, SMALL, Metric.RATE).against(UCX, 1.0, 3),
                tcp(ONE_WAY, MEDIUM, Metric.BANDWIDTH).against(UCX, 3),
                tcp(ACTIVE_PING_PONG, SMALL, Metric.LATENCY).against(UCX, 1.0, 1.2),
                tcp(ACTIVE_ONE_WAY, SMALL, Metric.RATE).against(UCX, 1.0, 15));
        return (quick ? always : Stream.concat(always, further)).map(List::of).toList();
    }

    @Override
    public Effort effort(boolean quick) {
        return quick ? new Effort(2, 0.3) : new Effort(5, 0.4);
    }

    @Override
    public List<Chart> charts(Results results) {
        List<Results.Entry> tagged = groups(false).stream()
                .map(List::getFirst)
                .filter(each ->
                        List.of(PING_PONG, ONE_WAY).contains(each.workload().test()))
                .sorted(Comparator.comparingLong(each -> each.workload().size()))
                .flatMap(each -> results.find(name(), each).stream())
                .toList();
        return List.of(
                new RatioChart(name(), "Weft's speed over native UCX 1.22 as installed, tagged messages", UCX, tagged));
    }

    private static Case shm(String test, long size, Metric metric) {
        return new Case(new Workload(Transport.SHM, test, size), metric);
    }

    private static Case tcp(String test, long size, Metric metric) {
        return new Case(new Workload(Transport.TCP, test, size), metric);
    }
}
