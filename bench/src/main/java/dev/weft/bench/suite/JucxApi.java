package dev.weft.bench.suite;

import dev.weft.bench.contender.Jucx;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.util.List;
import java.util.stream.Stream;

/** What a JUCX program gains by swapping its dependency. */
public final class JucxApi implements Suite {
    @Override
    public String name() {
        return "jucx";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        String rival = Jucx.NATIVE.name();
        Stream<Case> shared = Stream.of(
                latency(Transport.SHM).against(rival, 2), rate(Transport.SHM).against(rival, 4));
        Stream<Case> tcp = Stream.of(latency(Transport.TCP), rate(Transport.TCP));
        return (quick ? shared : Stream.concat(shared, tcp)).map(List::of).toList();
    }

    @Override
    public Effort effort(boolean quick) {
        return quick ? new Effort(1, 1) : new Effort(5, 1);
    }

    @Override
    public boolean isInQuickRun() {
        return false;
    }

    private static Case latency(Transport transport) {
        return new Case(new Workload(transport, Jucx.PING_PONG, Long.BYTES), Metric.LATENCY);
    }

    private static Case rate(Transport transport) {
        return new Case(new Workload(transport, Jucx.ONE_WAY, Long.BYTES), Metric.RATE);
    }
}
