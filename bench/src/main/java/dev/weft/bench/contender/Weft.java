package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.NettyTransport;
import dev.weft.bench.pipe.WeftPipe;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Weft: {@code bin/weft perftest} wherever ucx_perftest has the test, and otherwise weft-netty or tagged messages. */
public final class Weft extends Perftest {
    @Override
    public String name() {
        return Results.WEFT;
    }

    @Override
    public boolean runs(Workload workload) {
        return super.runs(workload) || workload.test().equals(Workload.PACED) || NettyEpoll.isNettyTest(workload);
    }

    @Override
    public List<Measurement> measure(List<Workload> workloads, Rig rig) throws IOException, InterruptedException {
        if (workloads.stream().allMatch(super::runs)) {
            return super.measure(workloads, rig);
        }
        List<Measurement> measurements = new ArrayList<>();
        for (Workload workload : workloads) {
            PipeRun run = NettyEpoll.isNettyTest(workload)
                    ? NettyEpoll.runOf(NettyTransport.WEFT, workload)
                    : new PipeRun(WeftPipe.class, List.of(), environment(workload.transport()));
            measurements.add(run.measure(workload, rig));
        }
        return measurements;
    }

    @Override
    List<String> program(Rig rig) {
        return List.of(rig.checkout().resolve("bin/weft").toString(), "perftest");
    }
}
