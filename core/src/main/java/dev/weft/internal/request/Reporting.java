package dev.weft.internal.request;

import dev.weft.Request;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where one request reports its completions. A request that reports nowhere has none. */
final class Reporting {
    @Nullable
    Consumer<Request> callback;

    private @Nullable DefaultCompletionQueue queue;
    private @Nullable DefaultCounter counter;

    /** The use of the request that the queue and the counter have been told of. */
    private long recordedUse = Long.MIN_VALUE;

    void record(DefaultRequest done) {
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
    boolean setCallback(@Nullable Consumer<Request> newCallback, DefaultRequest request) {
        boolean missed = request.isDone() && request.isShortForm() && callback == null && newCallback != null;
        if (missed) {
            recordedUse = request.uses;
        }
        callback = newCallback;
        return missed;
    }

    void setQueue(@Nullable DefaultCompletionQueue newQueue, DefaultRequest request) {
        if (queue == null && newQueue != null && hasMissed(request)) {
            newQueue.add(request);
        }
        queue = newQueue;
    }

    void setCounter(@Nullable DefaultCounter newCounter, DefaultRequest request) {
        if (counter == null && newCounter != null && hasMissed(request)) {
            newCounter.count(request.outcome());
        }
        counter = newCounter;
    }

    private boolean hasMissed(DefaultRequest request) {
        return request.isShortForm() && (request.isDone() || recordedUse == request.uses);
    }
}
