package dev.weft.spark;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;

/** The shuffle uses only active messages. Whatever else a peer sends would wait in the worker for ever. */
final class UnexpectedInput {
    private UnexpectedInput() {}

    /**
     * Discards the tagged messages that have arrived. A single receive that stayed posted would not do, because a peer
     * could block it by sending only half of a message.
     */
    static void discardTagged(Worker worker) {
        Request receive;
        do {
            receive = worker.receive(MemorySegment.NULL, 0, Worker.MASK_ANY);
            receive.cancel();
        } while (!receive.status().equals(Status.CANCELLED));
    }

    /** Runs an action, as a callback, if the peer ever sends stream bytes. */
    static void onStreamBytes(Endpoint peer, Runnable action) {
        peer.stream().receive(MemorySegment.NULL).onCompletion(watch -> {
            if (watch.status().isOk()) {
                action.run();
            }
        });
    }
}
