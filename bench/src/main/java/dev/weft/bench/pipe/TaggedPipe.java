package dev.weft.bench.pipe;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.weft.Request;
import dev.weft.Worker;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.SocketChannel;
import java.util.function.LongConsumer;

/**
 * Tagged messages, with a window of reused requests in each direction. Small ones have a buffer each and an exact tag.
 * Large ones share a buffer, as in perftest, so their stamp travels as the tag.
 */
public final class TaggedPipe extends WeftPipe {
    private static final long TAG = 1;
    private static final long LARGEST_SMALL = 1024;

    private final Request[] sends = newWindow();
    private final Request[] receives = newWindow();
    private final boolean small = size <= LARGEST_SMALL;
    private final long stride = small ? size : 0;
    private final MemorySegment outgoing = arena.allocate(size + WINDOW * stride, 64);
    private final MemorySegment incoming = arena.allocate(size + WINDOW * stride, 64);
    private int nextSend;
    private int nextReceive;

    public TaggedPipe(End end, SocketChannel peer) throws IOException {
        super(end, peer);
        for (int slot = 0; slot < WINDOW; slot++) {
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
        if (small) {
            outgoing.set(JAVA_LONG_UNALIGNED, nextSend * stride, stamp);
        }
        endpoint.send(outgoing, nextSend * stride, size, small ? TAG : stamp, request);
        nextSend = (nextSend + 1) & (WINDOW - 1);
        return true;
    }

    @Override
    public void poll(LongConsumer receiver) {
        worker.progress();
        while (hasSucceeded(receives[nextReceive])) {
            receiver.accept(
                    small ? incoming.get(JAVA_LONG_UNALIGNED, nextReceive * stride) : receives[nextReceive].tag());
            post(nextReceive);
            nextReceive = (nextReceive + 1) & (WINDOW - 1);
        }
    }

    private void post(int slot) {
        worker.receive(incoming, slot * stride, size, TAG, small ? Worker.MASK_EXACT : Worker.MASK_ANY, receives[slot]);
    }
}
