package dev.weft.bench.contender;

import dev.weft.bench.model.Results;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.ActivePipe;
import dev.weft.bench.pipe.Pipe;
import dev.weft.bench.pipe.TaggedPipe;
import java.util.List;

/** Weft at a fixed offered rate, which perftest cannot keep, in the same loop as its rivals. */
public final class WeftLoop extends PipeContender {
    public static final WeftLoop TAGGED = new WeftLoop(Results.WEFT, TaggedPipe.class);
    public static final WeftLoop ACTIVE = new WeftLoop("weft-active", ActivePipe.class);

    private final String name;
    private final Class<? extends Pipe> pipe;

    private WeftLoop(String name, Class<? extends Pipe> pipe) {
        this.name = name;
        this.pipe = pipe;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean runs(Workload workload) {
        return workload.test().equals(Workload.PACED);
    }

    @Override
    PipeRun runOf(Workload workload) {
        return new PipeRun(pipe, List.of(), workload.transport().environment());
    }
}
