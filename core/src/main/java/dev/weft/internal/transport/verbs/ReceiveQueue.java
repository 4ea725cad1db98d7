package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import java.util.function.LongUnaryOperator;

/** The buffers that wait to be posted to one of the device's receive queues, which is a port's or a lane's. */
final class ReceiveQueue {
    /** The requests that belong to it, if it is a lane's. */
    final long[] owned;

    private final LongUnaryOperator device;
    private long chain;
    private int count;

    /** Takes the function that posts a chain of requests, and returns the first that was refused. */
    ReceiveQueue(LongUnaryOperator device, int ownedCount) {
        this.device = device;
        owned = new long[ownedCount];
    }

    void add(long request) {
        Memory.putLong(request + WorkLayout.REQUEST_NEXT, chain);
        chain = request;
        count++;
    }

    /** Posts them if at least this many wait. What the device refuses stays, and is offered again by the next call. */
    void post(int least) {
        if (count >= least) {
            chain = device.applyAsLong(chain);
            count = chain == 0 ? 0 : count;
        }
    }
}
