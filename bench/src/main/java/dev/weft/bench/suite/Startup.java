package dev.weft.bench.suite;

import dev.weft.bench.contender.ColdStart;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.util.List;
import java.util.stream.Stream;

/** From starting a JVM until it has connected, sent a message and received the answer. */
public final class Startup implements Suite {
    private static final double LIMIT_MILLIS = 500;

    @Override
    public String name() {
        return "startup";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        return Stream.of(Transport.values())
                .map(transport -> new Workload(transport, ColdStart.TEST, Long.BYTES))
                .map(workload -> List.of(new Case(workload, Metric.TIME).under(LIMIT_MILLIS)))
                .toList();
    }

    @Override
    public Effort effort(boolean quick) {
        return new Effort(quick ? 2 : 5, 1);
    }
}
