package dev.weft.internal.session;

import dev.weft.Request;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where one request reports its completions. A request that reports nowhere has none. */
final class Reporting {
    @Nullable
    Consumer<Request> callback;

    private @Nullable EntryQueue queue;
    private @Nullable Tally counter;

    /** The use of the request that the queue and the counter have been told of. */
    private long recordedUse = Long.MIN_VALUE;

    void record(Operation done) {
        if (recordedUse == done.uses) {
            return;
        }
        recordedUse = done.uses;
        if (queue != null) {
            queue.add(done);
        }
        if (counter != null) {
            counter.count(done.outcome());
        }
    }

    /** Returns whether the callback has missed a completion that it is to hear of. */
    boolean setCallback(@Nullable Consumer<Request> newCallback, Operation operation) {
        boolean missed = operation.isDone() && operation.isShortForm() && callback == null && newCallback != null;
        if (missed) {
            recordedUse = operation.uses;
        }
        callback = newCallback;
        return missed;
    }

    void setQueue(@Nullable EntryQueue newQueue, Operation operation) {
        if (queue == null && newQueue != null && hasMissed(operation)) {
            newQueue.add(operation);
        }
        queue = newQueue;
    }

    void setCounter(@Nullable Tally newCounter, Operation operation) {
        if (counter == null && newCounter != null && hasMissed(operation)) {
            newCounter.count(operation.outcome());
        }
        counter = newCounter;
    }

    private boolean hasMissed(Operation operation) {
        return operation.isShortForm() && (operation.isDone() || recordedUse == operation.uses);
    }
}
