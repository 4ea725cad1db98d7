package dev.weft.bench.pipe;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.HexFormat;
import java.util.function.LongConsumer;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/** Tagged messages through whichever JUCX is first on the class path, in its cheapest form: raw addresses, no callbacks. */
public final class JucxPipe implements Pipe {
    private static final int WINDOW = 32;
    private static final long TAG = 1;

    private final Arena arena = Arena.ofConfined();
    private final UcpContext context = new UcpContext(new UcpParams().requestTagFeature());
    private final UcpWorker worker = context.newWorker(new UcpWorkerParams());
    private final UcpRequest[] sends = new UcpRequest[WINDOW];
    private final UcpRequest[] receives = new UcpRequest[WINDOW];
    private final SocketChannel peer;
    private final UcpEndpoint endpoint;
    private final long size;
    private final MemorySegment outgoing;
    private final MemorySegment incoming;
    private int nextSend;
    private int nextReceive;

    public JucxPipe(End end, SocketChannel peer) throws IOException {
        this.peer = peer;
        size = end.size();
        outgoing = arena.allocate(WINDOW * size, Long.BYTES);
        incoming = arena.allocate(WINDOW * size, Long.BYTES);
        byte[] own = MemorySegment.ofBuffer(worker.getAddress()).toArray(JAVA_BYTE);
        byte[] other =
                HexFormat.of().parseHex(Notes.exchange(peer, HexFormat.of().formatHex(own)));
        endpoint = worker.newEndpoint(new UcpEndpointParams()
                .setUcpAddress(ByteBuffer.allocateDirect(other.length).put(0, other)));
        for (int slot = 0; slot < WINDOW; slot++) {
            post(slot);
        }
    }

    @Override
    public boolean offer(long stamp) {
        if (!isFree(nextSend)) {
            progress();
            return false;
        }
        outgoing.set(JAVA_LONG_UNALIGNED, nextSend * size, stamp);
        sends[nextSend] = endpoint.sendTaggedNonBlocking(outgoing.address() + nextSend * size, size, TAG, null);
        nextSend = (nextSend + 1) % WINDOW;
        return true;
    }

    @Override
    public void poll(LongConsumer receiver) {
        progress();
        while (hasSucceeded(receives[nextReceive])) {
            receiver.accept(incoming.get(JAVA_LONG_UNALIGNED, nextReceive * size));
            post(nextReceive);
            nextReceive = (nextReceive + 1) % WINDOW;
        }
    }

    @Override
    public void close() throws IOException {
        for (int slot = 0; slot < WINDOW; slot++) {
            worker.cancelRequest(receives[slot]);
            while (!isFree(slot)) {
                progress();
            }
        }
        // Neither end goes before the other has all its messages.
        Notes.exchange(peer, "done");
        worker.close();
        context.close();
        arena.close();
    }

    private void post(int slot) {
        receives[slot] = worker.recvTaggedNonBlocking(incoming.address() + slot * size, size, TAG, -1, null);
    }

    private void progress() {
        try {
            worker.progress();
        } catch (Exception thrown) {
            throw new IllegalStateException(thrown);
        }
    }

    private boolean isFree(int slot) {
        return sends[slot] == null || hasSucceeded(sends[slot]);
    }

    private static boolean hasSucceeded(UcpRequest request) {
        int status = request.getStatus();
        if (status < 0) {
            throw new IllegalStateException("a request ended with status " + status);
        }
        return status == 0;
    }
}
