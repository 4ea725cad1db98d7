package dev.weft.spark;

import dev.weft.Worker;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A worker's periodic work: its owner's deadlines, and the discarding of stray messages. */
final class Sweeps {
    private static final long PERIOD_MILLIS = 1000;

    private Sweeps() {}

    /** Runs {@code checkDeadlines} as a callback once a second, until the worker closes. */
    static void start(Worker worker, Runnable checkDeadlines) {
        CompletableFuture.delayedExecutor(PERIOD_MILLIS, TimeUnit.MILLISECONDS, worker)
                .execute(() -> {
                    start(worker, checkDeadlines);
                    checkDeadlines.run();
                    try {
                        StrayInput.discardTagged(worker);
                    } catch (IllegalStateException workerClosed) {
                        // Its messages have gone with it.
                    }
                });
    }
}
