package dev.weft.bench.contender;

import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.util.List;
import java.util.stream.Stream;

/** Weft sending from an arena, which takes two copies. It runs only the messages that take one from a region. */
public final class ArenaWeft extends Weft {
    private static final long REGION_THRESHOLD = 256 * 1024;

    @Override
    public String name() {
        return "weft-arena";
    }

    @Override
    public boolean runs(Workload workload) {
        return super.runs(workload) && workload.transport() == Transport.SHM && workload.size() >= REGION_THRESHOLD;
    }

    @Override
    List<String> program(Rig rig) {
        return Stream.concat(super.program(rig).stream(), Stream.of("--buffers", "native"))
                .toList();
    }
}
