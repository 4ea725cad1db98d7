package org.openucx.jucx.ucp;

import dev.weft.Request;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes the outcome of a Weft {@link Request} to a {@link UcpRequest}, and then returns to its pool, if it has one.
 */
final class RequestAdapter implements Consumer<Request>, WorkerAdapter.Event {
    private static final int MAX_POOLED = 4096;

    final Request request;

    private final ArrayDeque<WorkerAdapter.Event> events;
    private final @Nullable ArrayDeque<RequestAdapter> pool;
    private @Nullable UcpRequest ucpRequest;

    RequestAdapter(Request request, ArrayDeque<WorkerAdapter.Event> events, @Nullable ArrayDeque<RequestAdapter> pool) {
        this.request = request;
        this.events = events;
        this.pool = pool;
    }

    void track(UcpRequest result) {
        ucpRequest = result;
        result.pendingRequest = request;
        request.onCompletion(this);
    }

    void completeInNextProgress(UcpRequest result) {
        ucpRequest = result;
        events.add(this);
    }

    @Override
    public void accept(Request done) {
        events.add(this);
    }

    @Override
    public void run() {
        UcpRequest result = Objects.requireNonNull(ucpRequest);
        ucpRequest = null;
        if (pool != null && pool.size() < MAX_POOLED) {
            // A request with a callback is never done before the next progress, which would hide immediate completion.
            request.onCompletion(null);
            pool.add(this);
        }
        result.finish(request);
    }

    @Override
    public void discard() {
        Objects.requireNonNull(ucpRequest).record(request);
    }
}
