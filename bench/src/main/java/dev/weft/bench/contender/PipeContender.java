package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Workload;
import java.io.IOException;
import java.util.List;

/** A Java library that has a pipe. A group of workloads shares one pair of JVMs. */
abstract class PipeContender implements Contender {
    abstract PipeRun runOf(Workload workload);

    @Override
    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        return runOf(workload).measure(workload, rig);
    }

    @Override
    public List<Measurement> measure(List<Workload> workloads, Rig rig) throws IOException, InterruptedException {
        return runOf(workloads.getFirst()).measure(workloads, rig);
    }
}
