package dev.weft;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The blocking waits of a {@link WorkerThread}'s callers. They park the thread, and preserve its interrupt flag. */
final class BlockingWaits {
    private BlockingWaits() {}

    /** Waits for the future, the timeout or an interrupt, and tells whether the future is done. */
    static boolean interruptibly(Future<?> future, long nanos) {
        try {
            future.get(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | CancellationException | TimeoutException e) {
            // The future's state tells these apart.
        }
        return future.isDone();
    }

    /** Waits for the future or the timeout, and tells whether the future is done. */
    static boolean uninterruptibly(Future<?> future, long nanos) {
        long start = System.nanoTime();
        boolean interrupted = false;
        for (long left = nanos; left > 0 && !future.isDone(); left = nanos - (System.nanoTime() - start)) {
            interrupted |= Thread.interrupted();
            interruptibly(future, left);
        }
        restoreInterrupt(interrupted);
        return future.isDone();
    }

    /** Waits for a future without limit, and returns its value or throws its exception unwrapped. */
    static <T extends @Nullable Object> T result(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            switch (e.getCause()) {
                // A new one shows the caller's stack instead of the background thread's.
                case WeftException failure -> throw new WeftException(failure.status());
                case RuntimeException thrown -> throw thrown;
                case Error error -> throw error;
                case null, default -> throw e;
            }
        }
    }

    static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        restoreInterrupt(interrupted);
    }

    private static void restoreInterrupt(boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
