package dev.weft.netty;

import dev.weft.Completion;
import dev.weft.CompletionQueue;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The endpoint flushes of one event loop. They report to a completion queue, because a callback may run one progress
 * call later, and a write must succeed before the peer's reply to it is read.
 */
final class FlushQueue {
    private static final int BATCH_SIZE = 64;
    private static final int MAX_POOLED = 1024;

    private final Worker worker;
    private final CompletionQueue completions;
    private final ArrayDeque<Flush> pool = new ArrayDeque<>();

    FlushQueue(Worker worker) {
        this.worker = worker;
        completions = worker.newCompletionQueue(BATCH_SIZE);
    }

    /** Flushes an endpoint, and tells the owner the outcome: at once, or in a later {@link #collect()}. */
    void start(Endpoint endpoint, DeliveryTracker owner, long position) {
        Flush pooled = pool.pollLast();
        (pooled != null ? pooled : new Flush()).start(endpoint, owner, position);
    }

    void collect() {
        while (completions.size() > 0) {
            List<Completion> batch = completions.read();
            for (int index = 0; index < batch.size(); index++) {
                ((Flush) Objects.requireNonNull(batch.get(index).attachment())).finish();
            }
        }
    }

    private final class Flush {
        private final Request request = worker.newRequest().attach(this);
        private @Nullable DeliveryTracker owner;
        private long position;
        private boolean reporting;

        void start(Endpoint endpoint, DeliveryTracker deliveryTracker, long end) {
            if (reporting) {
                request.reportTo(null);
            }
            endpoint.flush(request);
            reporting = !request.isDone();
            if (reporting) {
                owner = deliveryTracker;
                position = end;
                request.reportTo(completions);
            } else {
                report(deliveryTracker, end);
            }
        }

        void finish() {
            DeliveryTracker deliveryTracker = Objects.requireNonNull(owner);
            owner = null;
            report(deliveryTracker, position);
        }

        private void report(DeliveryTracker deliveryTracker, long end) {
            deliveryTracker.onFlushed(end, request.status());
            if (pool.size() < MAX_POOLED) {
                pool.addLast(this);
            }
        }
    }
}
