package dev.weft.bench.contender;

import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.AeronPipe;
import java.util.List;
import java.util.Map;

/** Aeron IPC, without bounds checks and with its log buffers touched beforehand. */
public final class Aeron extends PipeContender {
    public static final String NAME = "aeron";

    private static final long LARGEST_CLAIM = 1024;
    private static final List<String> JVM_OPTIONS = List.of(
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
            "-Dagrona.disable.bounds.checks=true",
            "-Daeron.pre.touch.mapped.memory=true",
            "-Daeron.term.buffer.sparse.file=false");

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean runs(Workload workload) {
        return workload.transport() == Transport.SHM
                && workload.size() <= LARGEST_CLAIM
                && List.of(Workload.PING_PONG, Workload.ONE_WAY, Workload.PACED).contains(workload.test());
    }

    @Override
    PipeRun runOf(Workload workload) {
        return new PipeRun(AeronPipe.class, JVM_OPTIONS, Map.of());
    }
}
