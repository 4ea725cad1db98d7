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

/** A future that ends with its request and no sooner, so that a done future always means a free buffer. */
final class RequestFuture extends WorkerTask<Completion> {
    /** The worker answers in microseconds, unless a callback blocks it. That must not hang those who give up. */
    private static final long ANSWER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Worker worker;
    private final Thread driver;
    private final RequestWatcher watcher;
    private final Function<? super Worker, ? extends Request> operation;

    // Only the worker's callbacks touch these two.
    private @Nullable Request running;
    private @Nullable Throwable withdrawal;

    RequestFuture(
            Worker worker,
            Thread driver,
            RequestWatcher watcher,
            Function<? super Worker, ? extends Request> operation) {
        this.worker = worker;
        this.driver = driver;
        this.watcher = watcher;
        this.operation = operation;
    }

    @Override
    void begin() {
        running = Objects.requireNonNull(operation.apply(worker), "the operation returned no request");
        watcher.watch(running, this);
    }

    /** Lets go of the request, which its owner may reuse as soon as any future of it completes. */
    void detach() {
        running = null;
    }

    void finish(Completion outcome) {
        Status status = outcome.status();
        if (status.isOk()) {
            var _ = super.complete(outcome);
        } else if (outcome.kind().equals(OperationKind.STREAM_RECEIVE) && outcome.length() > 0) {
            // These bytes have left the stream, which a plain "cancelled" or "timed out" would hide.
            fail(new WeftException(status.withDetail(
                    (status.detail() + " after " + outcome.length() + " bytes were received").strip())));
        } else {
            fail(withdrawal != null && status.equals(Status.CANCELLED) ? withdrawal : new WeftException(status));
        }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        withdrawAndWait(new CancellationException());
        return isCancelled();
    }

    /** This is how {@code orTimeout} ends a future, so it too must go by way of the request. */
    @Override
    public boolean completeExceptionally(Throwable reason) {
        Objects.requireNonNull(reason, "reason");
        if (preempt(reason)) {
            return true;
        }
        var _ = askToWithdraw(reason);
        return false;
    }

    @Override
    public boolean complete(Completion outcome) {
        throw notByHand();
    }

    @Override
    public CompletableFuture<Completion> completeAsync(Supplier<? extends Completion> supplier) {
        throw notByHand();
    }

    @Override
    public CompletableFuture<Completion> completeAsync(Supplier<? extends Completion> supplier, Executor executor) {
        throw notByHand();
    }

    @Override
    public CompletableFuture<Completion> completeOnTimeout(Completion outcome, long timeout, TimeUnit unit) {
        throw notByHand();
    }

    @Override
    public void obtrudeValue(Completion outcome) {
        throw notByHand();
    }

    @Override
    public void obtrudeException(Throwable reason) {
        throw notByHand();
    }

    private static UnsupportedOperationException notByHand() {
        return new UnsupportedOperationException(
                "only its operation completes this future, since it owns a buffer until then; use cancel or orTimeout");
    }

    /** Cancels the operation, and waits for the worker's answer but not the peer's. */
    void withdrawAndWait(Throwable reason) {
        if (isDone() || preempt(reason)) {
            return;
        }
        if (Thread.currentThread().equals(driver) && running != null) {
            withdraw(reason);
        } else {
            Waiting.uninterruptibly(
                    askToWithdraw(reason), Thread.currentThread().equals(driver) ? 0 : ANSWER_NANOS);
        }
    }

    private CompletableFuture<?> askToWithdraw(Throwable reason) {
        try {
            return CompletableFuture.runAsync(() -> withdraw(reason), worker);
        } catch (RejectedExecutionException closed) {
            return this; // Closing cancels every request.
        }
    }

    private void withdraw(Throwable reason) {
        if (running != null && withdrawal == null) {
            withdrawal = reason;
            watcher.cancel(running);
        }
    }
}
