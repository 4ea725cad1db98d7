package dev.weft.netty;

import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;

/**
 * Discards tagged messages, which no channel can receive. The worker itself drops active messages.
 *
 * <p>It cancels each receive at once, and does not probe. A posted receive or a probe would make the worker keep
 * reading from a native peer whose channel is not reading, until that peer exceeds the receive budget and is
 * disconnected.
 */
final class TaggedMessageDiscarder {
    private static final int MAX_PER_CALL = 256;

    private final Worker worker;
    private Request receive;

    TaggedMessageDiscarder(Worker worker) {
        this.worker = worker;
        receive = worker.newRequest();
    }

    /** Returns whether none is left. */
    boolean discard() {
        for (int count = 0; count < MAX_PER_CALL; count++) {
            worker.receive(MemorySegment.NULL, 0, 0, 0, Worker.MASK_ANY, receive);
            receive.cancel();
            if (!receive.isDone()) {
                // It has matched a message that is still arriving, so this request cannot be reused yet.
                receive = worker.newRequest();
            } else if (receive.status().equals(Status.CANCELLED)) {
                return true;
            }
        }
        return false;
    }
}
