package dev.weft.spark;

import dev.weft.Worker;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A worker's periodic work: checking timeouts, and discarding unexpected messages. */
final class PeriodicTasks {
    private static final long PERIOD_MILLIS = 1000;

    private PeriodicTasks() {}

    /** Runs {@code checkDeadlines} as a callback once a second, until the worker closes. */
    static void start(Worker worker, Runnable checkDeadlines) {
        CompletableFuture.delayedExecutor(PERIOD_MILLIS, TimeUnit.MILLISECONDS, worker)
                .execute(() -> {
                    start(worker, checkDeadlines);
                    checkDeadlines.run();
                    try {
                        UnexpectedInput.discardTagged(worker);
                    } catch (IllegalStateException workerClosed) {
                        // Closing the worker has already discarded its messages.
                    }
                });
    }
}
