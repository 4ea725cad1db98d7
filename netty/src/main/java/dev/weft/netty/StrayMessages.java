package dev.weft.netty;

import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;

/**
 * Discards tagged messages, which no channel can receive. The worker itself drops active ones.
 *
 * <p>No receive is left posted, and nothing probes: either would make the worker read on from a native peer whose
 * channel is not reading, and disconnect it in the end instead of holding it back.
 */
final class StrayMessages {
    private static final int MOST_PER_CALL = 256;

    private final Worker worker;
    private Request receive;

    StrayMessages(Worker worker) {
        this.worker = worker;
        receive = worker.newRequest();
    }

    /** Returns whether none is left. */
    boolean discard() {
        for (int count = 0; count < MOST_PER_CALL; count++) {
            worker.receive(MemorySegment.NULL, 0, 0, 0, Worker.MASK_ANY, receive);
            receive.cancel();
            if (!receive.isDone()) {
                // It has matched a message that is still arriving, and ends with that.
                receive = worker.newRequest();
            } else if (receive.status().equals(Status.CANCELLED)) {
                return true;
            }
        }
        return false;
    }
}
