package dev.weft.bench.suite;

import dev.weft.bench.contender.Burdened;
import dev.weft.bench.model.Burden;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.util.List;
import java.util.stream.Stream;

/** A ping-pong beside idle endpoints, posted receives or waiting messages. They should add under 20%. */
public final class Crowd implements Suite {
    @Override
    public String name() {
        return "crowd";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        // Matching is the same on every transport, and shows best on the fastest.
        return Stream.of(
                        pingPong(Transport.SHM, Burden.IDLE),
                        pingPong(Transport.TCP, Burden.IDLE),
                        pingPong(Transport.SHM, Burden.POSTED),
                        pingPong(Transport.SHM, Burden.WAITING))
                .map(List::of)
                .toList();
    }

    @Override
    public Effort effort(boolean quick) {
        return new Effort(quick ? 1 : 3, 0.4);
    }

    @Override
    public boolean isInQuickRun() {
        return false;
    }

    private static Case pingPong(Transport transport, Burden burden) {
        return new Case(burden.addTo(new Workload(transport, Workload.PING_PONG, Long.BYTES)), Metric.LATENCY)
                .against(Burdened.BASELINE.name(), WITHIN_A_FIFTH);
    }
}
