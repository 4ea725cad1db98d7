package dev.weft.bench.suite;

import dev.weft.bench.contender.Growth;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.scale.Load;
import java.util.List;

/**
 * The time and memory for one item, among many and among a tenth as many. If they grow as the work does, the ratio is
 * 1; the targets leave a fifth for caches and noise.
 */
public final class Scale implements Suite {
    private static final String TENTH = Growth.BASELINE.name();
    private static final long PAIRS = 2000;
    private static final long TAGS = 100_000;
    private static final long BYTES = 160 << 20;
    private static final Metric TIME = new Metric("time for each", "us", (_, run) -> run.nanos() / 1000);
    private static final Metric MEMORY = new Metric("memory for each", "B", (_, run) -> run.get(Measurement.BYTES));
    private static final Metric A_PAIR = new Metric("idle pair", "KiB", (_, run) -> run.get(Measurement.BYTES) / 1024);
    private static final Metric AN_END =
            new Metric("idle endpoint", "KiB", (_, run) -> run.get(Measurement.BYTES) / 1024 / 2);
    private static final Metric HELD = new Metric(
            "held in all", "MiB", (workload, run) -> run.get(Measurement.BYTES) * (double) workload.size() / (1 << 20));

    @Override
    public String name() {
        return "scale";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        return List.of(
                endpoints(Transport.SHM, A_PAIR, 128),
                endpoints(Transport.TCP, AN_END, 16),
                tags(Load.POSTED),
                tags(Load.WAITING),
                bytes(Transport.SHM),
                bytes(Transport.TCP));
    }

    @Override
    public Effort effort(boolean quick) {
        return new Effort(quick ? 1 : 3, 0.7);
    }

    @Override
    public boolean isInQuickRun() {
        return false;
    }

    private static List<Case> endpoints(Transport transport, Metric memory, double limit) {
        Workload workload = new Workload(transport, Load.ENDPOINTS, PAIRS);
        return List.of(linear(workload, TIME), linear(workload, memory).under(limit));
    }

    private static List<Case> tags(String test) {
        Workload workload = new Workload(Transport.SHM, test, TAGS);
        return List.of(linear(workload, TIME), linear(workload, MEMORY));
    }

    /** A large message waits with its sender, so what is held should be next to nothing, and has no ratio to meet. */
    private static List<Case> bytes(Transport transport) {
        Workload workload = new Workload(transport, Load.BYTES, BYTES);
        return List.of(
                linear(workload, new Metric("time for a MiB", "us", (_, run) -> run.nanos() * (1 << 20) / 1000)),
                new Case(workload, HELD));
    }

    private static Case linear(Workload workload, Metric metric) {
        return new Case(workload, metric).against(TENTH, WITHIN_A_FIFTH);
    }
}
