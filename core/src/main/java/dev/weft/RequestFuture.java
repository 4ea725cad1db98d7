package dev.weft;

import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A future that completes only when its request does, so that a completed future always means that the buffer can be
 * reused.
 */
final class RequestFuture extends WorkerTask<Completion> {
    /**
     * How long a cancel waits for the worker. That takes microseconds, unless a callback blocks the worker, which must
     * not hang the caller.
     */
    private static final long CANCEL_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Worker worker;
    private final Thread workerThread;
    private final RequestWatcher watcher;
    private final Function<? super Worker, ? extends Request> operation;

    // Only the worker's callbacks touch these two.
    private @Nullable Request request;
    private @Nullable Throwable cancelReason;

    RequestFuture(
            Worker worker,
            Thread workerThread,
            RequestWatcher watcher,
            CallerWaits waits,
            Function<? super Worker, ? extends Request> operation) {
        super(waits);
        this.worker = worker;
        this.workerThread = workerThread;
        this.watcher = watcher;
        this.operation = operation;
    }

    @Override
    void start() {
        request = Objects.requireNonNull(operation.apply(worker), "the operation returned no request");
        watcher.watch(request, this);
    }

    /** Drops the reference to the request, which its owner may reuse as soon as any future of it completes. */
    void detach() {
        request = null;
    }

    void finish(Completion outcome) {
        Status status = outcome.status();
        if (status.isOk()) {
            succeed(outcome);
        } else if (outcome.kind().equals(OperationKind.STREAM_RECEIVE) && outcome.length() > 0) {
            // These bytes have been consumed from the stream, and a plain "cancelled" or "timed out" would hide that.
            fail(new WeftException(status.withDetail(
                    (status.detail() + " after " + outcome.length() + " bytes were received").strip())));
        } else {
            fail(cancelReason != null && status.equals(Status.CANCELLED) ? cancelReason : new WeftException(status));
        }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        cancelAndWait(new CancellationException());
        return isCancelled();
    }

    /** Cancels the request instead of completing the future, because {@code orTimeout} calls this method. */
    @Override
    public boolean completeExceptionally(Throwable reason) {
        Objects.requireNonNull(reason, "reason");
        if (failIfNotStarted(reason)) {
            return true;
        }
        var _ = scheduleCancel(reason);
        return false;
    }

    @Override
    public boolean complete(Completion outcome) {
        throw manualCompletionUnsupported();
    }

    @Override
    public CompletableFuture<Completion> completeAsync(Supplier<? extends Completion> supplier) {
        throw manualCompletionUnsupported();
    }

    @Override
    public CompletableFuture<Completion> completeAsync(Supplier<? extends Completion> supplier, Executor executor) {
        throw manualCompletionUnsupported();
    }

    @Override
    public CompletableFuture<Completion> completeOnTimeout(Completion outcome, long timeout, TimeUnit unit) {
        throw manualCompletionUnsupported();
    }

    @Override
    public void obtrudeValue(Completion outcome) {
        throw manualCompletionUnsupported();
    }

    @Override
    public void obtrudeException(Throwable reason) {
        throw manualCompletionUnsupported();
    }

    private static UnsupportedOperationException manualCompletionUnsupported() {
        return new UnsupportedOperationException(
                "only its operation completes this future, since it owns a buffer until then; use cancel or orTimeout");
    }

    /** Cancels the operation, and waits until the worker has tried that. It does not wait for the peer. */
    void cancelAndWait(Throwable reason) {
        if (isDone() || failIfNotStarted(reason)) {
            return;
        }
        if (Thread.currentThread().equals(workerThread) && request != null) {
            cancelRequest(reason);
        } else {
            BlockingWaits.uninterruptibly(
                    scheduleCancel(reason), Thread.currentThread().equals(workerThread) ? 0 : CANCEL_TIMEOUT_NANOS);
        }
    }

    private CompletableFuture<?> scheduleCancel(Throwable reason) {
        try {
            return CompletableFuture.runAsync(() -> cancelRequest(reason), worker);
        } catch (RejectedExecutionException closed) {
            return this; // Closing cancels every request.
        }
    }

    private void cancelRequest(Throwable reason) {
        if (request != null && cancelReason == null) {
            cancelReason = reason;
            watcher.cancel(request);
        }
    }

    /** Describes its operation for a message. The request may be out of date, since any thread calls this. */
    String describe() {
        Request running = request;
        return running == null ? "" : ": " + running;
    }
}
