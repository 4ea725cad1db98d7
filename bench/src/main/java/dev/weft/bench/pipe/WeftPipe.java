package dev.weft.bench.pipe;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.HexFormat;
import java.util.function.LongConsumer;

/** Tagged messages, with a window of reused requests and buffers in each direction. */
public final class WeftPipe implements Pipe {
    private static final int WINDOW = 32;
    private static final long TAG = 1;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Arena arena = Arena.ofConfined();
    private final Context context = Context.open();
    private final Worker worker = context.newWorker();
    private final Request[] sends = new Request[WINDOW];
    private final Request[] receives = new Request[WINDOW];
    private final Endpoint endpoint;
    private final long size;
    private final MemorySegment outgoing;
    private final MemorySegment incoming;
    private int nextSend;
    private int nextReceive;

    public WeftPipe(End end, SocketChannel peer) throws IOException {
        size = end.size();
        outgoing = arena.allocate(WINDOW * size, Long.BYTES);
        incoming = arena.allocate(WINDOW * size, Long.BYTES);
        String address =
                Notes.exchange(peer, HexFormat.of().formatHex(worker.address().toBytes()));
        endpoint = worker.connect(WorkerAddress.of(HexFormat.of().parseHex(address)));
        for (int slot = 0; slot < WINDOW; slot++) {
            sends[slot] = worker.newRequest();
            receives[slot] = worker.newRequest();
            post(slot);
        }
    }

    @Override
    public boolean offer(long stamp) {
        Request request = sends[nextSend];
        if (!hasSucceeded(request)) {
            worker.progress();
            return false;
        }
        outgoing.set(JAVA_LONG_UNALIGNED, nextSend * size, stamp);
        endpoint.send(outgoing, nextSend * size, size, TAG, request);
        nextSend = (nextSend + 1) % WINDOW;
        return true;
    }

    @Override
    public void poll(LongConsumer receiver) {
        worker.progress();
        while (hasSucceeded(receives[nextReceive])) {
            receiver.accept(incoming.get(JAVA_LONG_UNALIGNED, nextReceive * size));
            post(nextReceive);
            nextReceive = (nextReceive + 1) % WINDOW;
        }
    }

    @Override
    public void close() {
        // Whichever end closes second may find the other gone, which is no fault.
        endpoint.close().awaitDone(TIMEOUT);
        context.close();
        arena.close();
    }

    private void post(int slot) {
        worker.receive(incoming, slot * size, size, TAG, Worker.EXACT_TAG, receives[slot]);
    }

    private static boolean hasSucceeded(Request request) {
        if (!request.isDone()) {
            return false;
        }
        if (!request.status().isOk()) {
            throw new WeftException(request.status());
        }
        return true;
    }
}
