package dev.weft.bench.suites;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.Transport;
import dev.weft.bench.contender.Turns;
import dev.weft.bench.contender.Workload;
import dev.weft.bench.measure.Case;
import dev.weft.bench.measure.Metric;
import dev.weft.bench.measure.Suite;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some cases of a suite. Each method returns them with one thing changed. */
record Cases(List<Case> list) {
    static final List<Transport> SHM = List.of(Transport.SHM);
    static final List<Transport> TCP = List.of(Transport.TCP);
    static final List<Transport> BOTH = List.of(Transport.SHM, Transport.TCP);

    static Cases cases(List<Transport> transports, String operation, String... sizes) {
        return new Cases(transports.stream()
                .flatMap(transport -> Stream.of(sizes)
                        .map(size ->
                                new Workload(transport, operation, Workload.parseSize(size), List.of(), Turns.DEFAULT)))
                .map(workload -> new Case(workload, Metric.speedOf(workload), 0))
                .toList());
    }

    static Suite suite(String name, Contender subject, Contender baseline, Cases... groups) {
        return suite(name, subject, List.of(baseline), groups);
    }

    static Suite suite(String name, Contender subject, List<Contender> rivals, Cases... groups) {
        return new Suite(
                name,
                subject,
                rivals,
                Stream.of(groups)
                        .flatMap(group -> group.list.stream())
                        .sorted(Comparator.comparing(each -> each.workload().transport()))
                        .toList());
    }

    /** Adds a word such as {@code heap} or {@code peers=64} to the name, and passes it to the peers. */
    Cases variant(String variant) {
        return map(each -> each.withWorkload(each.workload().withVariant(variant)));
    }

    /** Returns the cases once for each of these variants. */
    Cases each(String... variants) {
        return new Cases(Stream.of(variants)
                .flatMap(variant -> variant(variant).list.stream())
                .toList());
    }

    Cases turns(int count, Duration length) {
        return map(each -> each.withWorkload(each.workload().withTurns(new Turns(count, length))));
    }

    Cases metric(Metric metric) {
        return map(each -> new Case(each.workload(), metric, each.target(), each.rival()));
    }

    Cases target(double ratio) {
        return map(each -> each.withTarget(ratio));
    }

    /** Returns the cases once for each of the suite's rivals, with a target or 0 for each. */
    Cases targets(double... ratios) {
        return new Cases(list.stream()
                .flatMap(
                        each -> IntStream.range(0, ratios.length).mapToObj(rival -> each.against(rival, ratios[rival])))
                .toList());
    }

    private Cases map(UnaryOperator<Case> change) {
        return new Cases(list.stream().map(change).toList());
    }
}
