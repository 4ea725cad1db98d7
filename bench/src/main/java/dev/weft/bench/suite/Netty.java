package dev.weft.bench.suite;

import dev.weft.bench.contender.NettyProgram;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.NettyLoad;
import java.util.List;

/** One Netty program on Weft and on epoll. The CPU time is that of both event loops together. */
public final class Netty implements Suite {
    private static final long SMALL = 8;
    private static final long LARGE = 64 << 10;
    private static final Metric ROUND_TRIP = new Metric("round trip", "us", (_, run) -> 2 * run.nanos() / 1000);
    private static final Metric CPU_A_TRIP =
            new Metric("CPU a trip", "us", (_, run) -> 2 * run.get(Measurement.CPU_NANOS) / 1000);
    private static final Metric CPU_A_MIB = new Metric(
            "CPU a MiB",
            "us",
            (workload, run) -> run.get(Measurement.CPU_NANOS) / 1000 * (1 << 20) / (double) workload.size());

    @Override
    public String name() {
        return "netty";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        Workload pingPong = new Workload(Transport.SHM, NettyLoad.PING_PONG, SMALL);
        return List.of(
                List.of(
                        new Case(pingPong, ROUND_TRIP).against(NettyProgram.EPOLL.name(), 3),
                        new Case(pingPong, CPU_A_TRIP)),
                roundTrips(Transport.SHM, NettyLoad.SPARSE),
                stream(Transport.SHM),
                roundTrips(Transport.TCP, NettyLoad.PING_PONG),
                stream(Transport.TCP));
    }

    @Override
    public Effort effort(boolean quick) {
        return quick ? new Effort(1, 1) : new Effort(3, 2);
    }

    @Override
    public boolean isInQuickRun() {
        return false;
    }

    private static List<Case> roundTrips(Transport transport, String test) {
        Workload workload = new Workload(transport, test, SMALL);
        return List.of(new Case(workload, ROUND_TRIP), new Case(workload, CPU_A_TRIP));
    }

    private static List<Case> stream(Transport transport) {
        Workload workload = new Workload(transport, NettyLoad.STREAM, LARGE);
        return List.of(new Case(workload, Metric.BANDWIDTH), new Case(workload, CPU_A_MIB));
    }
}
