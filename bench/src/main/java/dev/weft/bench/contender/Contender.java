package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A library, set up as its authors advise. */
public interface Contender {
    /** Returns the name that reports, targets and {@code --with} know it by. */
    String name();

    boolean runs(Workload workload);

    /** Tells whether it is quick enough to start, and general enough, to run at every message size. */
    default boolean sweepsSizes() {
        return false;
    }

    /** Names what must be installed first, and how, if anything. */
    default Optional<String> lack() {
        return Optional.empty();
    }

    /** Runs a workload once, in two fresh processes. */
    Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException;

    /** Runs workloads that share a transport, once each. They may share their processes. */
    default List<Measurement> measure(List<Workload> workloads, Rig rig) throws IOException, InterruptedException {
        List<Measurement> measurements = new ArrayList<>();
        for (Workload workload : workloads) {
            measurements.add(measure(workload, rig));
        }
        return measurements;
    }
}
