package dev.weft;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Work queued for a {@link WorkerThread}. Either the worker begins it or somebody preempts it, never both. */
abstract class WorkerTask<T extends @Nullable Object> extends CompletableFuture<T> {
    private final AtomicBoolean claimed = new AtomicBoolean();

    /** Does the work, or starts it. It runs as a callback of the worker. */
    abstract void begin();

    final void run() {
        if (claimed.compareAndSet(false, true)) {
            try {
                begin();
            } catch (Throwable thrown) {
                fail(thrown);
            }
        }
    }

    /** Fails this task if it has not begun, and tells whether that was so. */
    final boolean preempt(Throwable reason) {
        return claimed.compareAndSet(false, true) && fail(reason);
    }

    final boolean fail(Throwable reason) {
        return super.completeExceptionally(reason);
    }
}
