package dev.weft.internal.link;

import dev.weft.Request;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where one request reports its completions. */
final class Reporting {
    /** The value of {@link #uses} during the first operation of a request that a short form made. */
    static final long SHORT_FORM = -1;

    long uses;

    @Nullable
    Consumer<Request> callback;

    private @Nullable EntryQueue queue;
    private @Nullable Tally counter;

    /** The use that the queue and the counter have been told of. */
    private long recordedUse = Long.MIN_VALUE;

    private boolean silent = true;

    boolean isSilent() {
        return silent;
    }

    void record(Operation done) {
        if (recordedUse == uses) {
            return;
        }
        recordedUse = uses;
        if (queue != null) {
            queue.add(done);
        }
        if (counter != null) {
            counter.count(done.status().isOk());
        }
    }

    /** Returns whether the callback has missed a completion that it is to hear of. */
    boolean setCallback(@Nullable Consumer<Request> newCallback, boolean done) {
        boolean missed = done && uses == SHORT_FORM && callback == null && newCallback != null;
        if (missed) {
            recordedUse = uses;
        }
        callback = newCallback;
        update();
        return missed;
    }

    void setQueue(@Nullable EntryQueue newQueue, Operation operation) {
        if (queue == null && newQueue != null && hasMissed(operation)) {
            newQueue.add(operation);
        }
        queue = newQueue;
        update();
    }

    void setCounter(@Nullable Tally newCounter, Operation operation) {
        if (counter == null && newCounter != null && hasMissed(operation)) {
            newCounter.count(operation.outcome().isOk());
        }
        counter = newCounter;
        update();
    }

    private boolean hasMissed(Operation operation) {
        return uses == SHORT_FORM && (operation.isDone() || recordedUse == uses);
    }

    private void update() {
        silent = callback == null && queue == null && counter == null;
    }
}
