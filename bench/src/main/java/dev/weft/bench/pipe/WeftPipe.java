package dev.weft.bench.pipe;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.bench.model.Burden;
import dev.weft.bench.scale.Burdens;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.HexFormat;
import java.util.stream.Stream;

/** What Weft's pipes share: a connected worker, with the workload's burden. */
abstract class WeftPipe implements Pipe {
    /** The operations that may be under way in each direction, as in perftest. */
    static final int WINDOW = 32;

    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    final Arena arena = Arena.ofConfined();
    final Worker worker;
    final Endpoint endpoint;
    final long size;

    private final Context context = Context.open();

    WeftPipe(End end, SocketChannel peer) throws IOException {
        size = end.size();
        worker = context.newWorker();
        String note =
                Notes.exchange(peer, HexFormat.of().formatHex(worker.address().toBytes()));
        WorkerAddress address = WorkerAddress.of(HexFormat.of().parseHex(note));
        endpoint = worker.connect(address);
        Burden.of(end.workload()).ifPresent(new Burdens(worker, endpoint, address, arena)::takeOn);
        // An active message would be dropped if it came while this end was still making progress without a handler.
        Notes.exchange(peer, "ready");
    }

    @Override
    public final void close() {
        // Whichever end closes second may find the other gone, which is no fault.
        endpoint.close().awaitDone(TIMEOUT);
        context.close();
        arena.close();
    }

    final Request[] newWindow() {
        return Stream.generate(worker::newRequest).limit(WINDOW).toArray(Request[]::new);
    }

    static boolean hasSucceeded(Request request) {
        if (!request.isDone()) {
            return false;
        }
        if (!request.status().isOk()) {
            throw new WeftException(request.status());
        }
        return true;
    }
}
