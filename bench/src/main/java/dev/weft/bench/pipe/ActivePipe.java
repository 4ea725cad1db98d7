package dev.weft.bench.pipe;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.Request;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.function.LongConsumer;

/** Small active messages, which are read where they arrive. */
public final class ActivePipe extends WeftPipe {
    private static final int ID = 1;

    private final Request[] sends = newWindow();
    private final MemorySegment outgoing = arena.allocate(WINDOW * size, 64);
    private int nextSend;

    /** A receiver may have to make progress, which a handler must not, so it gets the stamps afterwards. */
    private long[] arrived = new long[1024];

    private int arrivedCount;

    public ActivePipe(End end, SocketChannel peer) throws IOException {
        super(end, peer);
        worker.onActiveMessage(ID, this::onMessage);
    }

    @Override
    public boolean offer(long stamp) {
        Request request = sends[nextSend];
        if (!hasSucceeded(request)) {
            worker.progress();
            return false;
        }
        outgoing.set(JAVA_LONG_UNALIGNED, nextSend * size, stamp);
        endpoint.sendActive(ID, MemorySegment.NULL, outgoing, nextSend * size, size, ActiveOptions.NO_REPLY, request);
        nextSend = (nextSend + 1) & (WINDOW - 1);
        return true;
    }

    @Override
    public void poll(LongConsumer receiver) {
        worker.progress();
        for (int index = 0; index < arrivedCount; index++) {
            receiver.accept(arrived[index]);
        }
        arrivedCount = 0;
    }

    private void onMessage(ActiveMessage message) {
        if (arrivedCount == arrived.length) {
            arrived = Arrays.copyOf(arrived, 2 * arrivedCount);
        }
        arrived[arrivedCount++] = message.data().get(JAVA_LONG_UNALIGNED, 0);
    }
}
