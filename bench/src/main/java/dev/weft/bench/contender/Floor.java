package dev.weft.bench.contender;

import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.RingPipe;
import dev.weft.bench.pipe.SocketPipe;
import java.util.List;
import java.util.Map;

/** A bare Java loop, with no library, matching or failure handling. It shows what the machine allows. */
public final class Floor extends PipeContender {
    /** Below this, a write for each message is no floor: a library that coalesces does far better. */
    private static final long SMALLEST_TCP_BLOCK = 64 << 10;

    @Override
    public String name() {
        return "floor";
    }

    @Override
    public boolean runs(Workload workload) {
        return switch (workload.test()) {
            case Workload.PING_PONG, Workload.PACED -> true;
            case Workload.ONE_WAY -> workload.transport() == Transport.SHM || workload.size() >= SMALLEST_TCP_BLOCK;
            default -> false;
        };
    }

    @Override
    public boolean sweepsSizes() {
        return true;
    }

    @Override
    PipeRun runOf(Workload workload) {
        return new PipeRun(
                workload.transport() == Transport.SHM ? RingPipe.class : SocketPipe.class, List.of(), Map.of());
    }
}
