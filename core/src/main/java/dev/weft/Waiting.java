package dev.weft;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The ways in which a {@link WorkerThread}'s callers block. They park, and leave an interrupt's flag set. */
final class Waiting {
    private Waiting() {}

    /** Waits for a future, the time or an interrupt, and tells whether the future is done. */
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

    /** Waits for a future or the time, and tells whether the future is done. */
    static boolean uninterruptibly(Future<?> future, long nanos) {
        long start = System.nanoTime();
        boolean interrupted = false;
        for (long left = nanos; left > 0 && !future.isDone(); left = nanos - (System.nanoTime() - start)) {
            interrupted |= Thread.interrupted();
            interruptibly(future, left);
        }
        restore(interrupted);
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
        restore(interrupted);
    }

    private static void restore(boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
