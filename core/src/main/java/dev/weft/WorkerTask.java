package dev.weft;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Work queued for a {@link WorkerThread}. Either the worker starts it or another thread fails it first, never both. */
abstract class WorkerTask<T extends @Nullable Object> extends CompletableFuture<T> {
    private final AtomicBoolean claimed = new AtomicBoolean();

    /** Does the work, or starts it. It runs as a callback of the worker. */
    abstract void start();

    final void run() {
        if (claimed.compareAndSet(false, true)) {
            try {
                start();
            } catch (Throwable thrown) {
                fail(thrown);
            }
        }
    }

    /** Returns false, and does nothing, if the task has started or has been failed already. */
    final boolean failIfNotStarted(Throwable reason) {
        return claimed.compareAndSet(false, true) && fail(reason);
    }

    final boolean fail(Throwable reason) {
        return super.completeExceptionally(reason);
    }
}
