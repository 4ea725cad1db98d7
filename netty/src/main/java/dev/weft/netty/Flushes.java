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
 * One event loop's flushes of endpoints. They report to a queue, because a callback may run a round later, and a write
 * must succeed before the answer to it is read.
 */
final class Flushes {
    private static final int BATCH_SIZE = 64;
    private static final int MOST_SPARES = 1024;

    private final Worker worker;
    private final CompletionQueue completions;
    private final ArrayDeque<Flush> spares = new ArrayDeque<>();

    Flushes(Worker worker) {
        this.worker = worker;
        completions = worker.newCompletionQueue(BATCH_SIZE);
    }

    /** Flushes an endpoint, and tells the owner the outcome: at once, or in a later {@link #collect()}. */
    void start(Endpoint endpoint, Deliveries owner, long position) {
        Flush spare = spares.pollLast();
        (spare != null ? spare : new Flush()).start(endpoint, owner, position);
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
        private @Nullable Deliveries owner;
        private long position;
        private boolean reporting;

        void start(Endpoint endpoint, Deliveries deliveries, long end) {
            if (reporting) {
                request.reportTo(null);
            }
            endpoint.flush(request);
            reporting = !request.isDone();
            if (reporting) {
                owner = deliveries;
                position = end;
                request.reportTo(completions);
            } else {
                report(deliveries, end);
            }
        }

        void finish() {
            Deliveries deliveries = Objects.requireNonNull(owner);
            owner = null;
            report(deliveries, position);
        }

        private void report(Deliveries deliveries, long end) {
            deliveries.onFlushed(end, request.status());
            if (spares.size() < MOST_SPARES) {
                spares.addLast(this);
            }
        }
    }
}
