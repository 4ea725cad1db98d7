package dev.weft;

import dev.weft.internal.io.loop.ThreadScheduling;
import dev.weft.internal.worker.DefaultWorker;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Drives a worker on a background thread, so that any number of platform and virtual threads can share it.
 *
 * {@snippet :
 * try (WorkerThread thread = WorkerThread.start(context.newWorker())) {
 *     Endpoint server = thread.call(worker -> worker.connect(address));
 *     CompletableFuture<Completion> sent = thread.submit(_ -> server.send(question, TAG));
 *     Completion answer = thread.await(worker -> worker.receive(buffer, TAG), Duration.ofSeconds(5));
 * }
 * }
 *
 * <p>Any thread may call this class. Use the worker, and the objects made from it, only inside the functions that are
 * passed to this class and in the worker's callbacks. These run on the background thread and must not block. Each
 * caller's functions run in the order of its calls. Buffers must be accessible to that thread, which rules out the
 * caller's confined arenas. The thread sleeps while there is nothing to do. A caller that waits for an outcome may spin
 * briefly before it parks.
 */
public final class WorkerThread implements Executor, AutoCloseable {
    private static final AtomicInteger THREAD_NUMBER = new AtomicInteger();
    private static final Duration MAX_SLEEP = Duration.ofHours(1);
    private static final long RETRY_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    /** How long to wait for an operation that could not be cancelled. Most such operations are about to end. */
    private static final long CANCEL_GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Worker worker;
    private final Thread thread;
    private final RequestWatcher watcher = new RequestWatcher();
    private final CallerWaits waits;
    private volatile boolean closing;

    private WorkerThread(Worker worker) {
        this.worker = worker;
        this.thread = Thread.ofPlatform()
                .name("weft-worker-" + THREAD_NUMBER.incrementAndGet())
                .daemon()
                .unstarted(this::runLoop);
        this.waits = new CallerWaits(
                thread,
                ((DefaultWorker) worker).spinNanos(),
                ThreadScheduling::yieldProcessor,
                ThreadScheduling::parkBriefly);
    }

    /**
     * Takes permanent ownership of a worker, and starts a daemon thread for it. Closing the context closes it too.
     */
    public static WorkerThread start(Worker worker) {
        WorkerThread started = new WorkerThread(Objects.requireNonNull(worker, "worker"));
        ((DefaultWorker) worker).closeThrough(started::close);
        started.thread.start();
        return started;
    }

    /**
     * Starts an operation. The future completes only when the buffer can be reused: with the outcome, with a
     * {@link WeftException} for a failure, or with what the function threw. Stages that are not {@code Async} may run
     * on the background thread.
     *
     * <p>{@code cancel} and {@code orTimeout} {@linkplain Request#cancel() cancel the request}. If it is too late for
     * that, {@code cancel} returns false and the future stays incomplete until the operation has ended. The operation
     * may therefore still succeed, and no message is lost. Calling either method on a stage derived from this future
     * does not affect the request. Methods that would force an outcome, such as {@code complete}, throw
     * {@link UnsupportedOperationException}.
     *
     * @param operation starts the operation and returns its request, whose {@linkplain Request#onCompletion callback}
     *     is then replaced
     */
    public CompletableFuture<Completion> submit(Function<? super Worker, ? extends Request> operation) {
        return enqueueOperation(operation);
    }

    /**
     * Starts an operation, and blocks until it has ended. If the timeout expires or the thread is interrupted, it
     * cancels the operation. If the operation succeeds despite that, its outcome is returned. The interrupt flag stays
     * set. With a timeout of zero or less, the operation may never start.
     *
     * @throws WeftException with the operation's status if it failed, or with {@link Status#TIMED_OUT} or
     *     {@link Status#INTERRUPTED} if it was cancelled; the buffer can be reused
     * @throws UnfinishedException if it could not be cancelled, and so <em>still owns its buffer</em>
     * @throws IllegalStateException if called on the background thread
     */
    public Completion await(Function<? super Worker, ? extends Request> operation, Duration timeout) {
        requireOtherThread();
        long timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
        if (Thread.currentThread().isInterrupted()) {
            throw new WeftException(Status.INTERRUPTED);
        }
        RequestFuture future = enqueueOperation(operation);
        if (!BlockingWaits.interruptibly(future, timeoutNanos)) {
            Status reason = Thread.currentThread().isInterrupted()
                    ? Status.INTERRUPTED
                    : Status.TIMED_OUT.withDetail("not done after " + timeout + future.describe());
            future.cancelAndWait(new WeftException(reason));
            if (!BlockingWaits.uninterruptibly(future, CANCEL_GRACE_NANOS)) {
                throw new UnfinishedException(reason, future);
            }
        }
        return BlockingWaits.result(future);
    }

    /**
     * Runs a function on the background thread, and returns its result or throws what it threw. Use it for calls that
     * return no request, such as connecting, probing and setting handlers. On that thread itself, it runs at once.
     *
     * @throws WeftException without having run the function: with {@link Status#INTERRUPTED} if the caller is
     *     interrupted first, or with {@link Status#CANCELLED} if this is closed
     */
    public <T extends @Nullable Object> T call(Function<? super Worker, T> function) {
        Objects.requireNonNull(function, "function");
        if (inBackgroundThread()) {
            return function.apply(worker);
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new WeftException(Status.INTERRUPTED);
        }
        WorkerTask<T> task = new WorkerTask<>(waits) {
            @Override
            void start() {
                succeed(function.apply(worker));
            }
        };
        enqueue(task);
        if (!BlockingWaits.interruptibly(task, Long.MAX_VALUE)) {
            task.failIfNotStarted(new WeftException(Status.INTERRUPTED));
        }
        return BlockingWaits.result(task);
    }

    /**
     * Runs a task on the background thread, later and as a callback of the worker. A task that is accepted runs even if
     * this object is closed meanwhile.
     *
     * @throws RejectedExecutionException if this is closed
     */
    @Override
    public void execute(Runnable task) {
        Objects.requireNonNull(task, "task");
        if (closing) {
            throw new RejectedExecutionException("the worker is closed");
        }
        worker.execute(task);
    }

    /**
     * {@linkplain Worker#close() Closes the worker}, which ends every unfinished or later operation with
     * {@link Status#CANCELLED}. It waits for the background thread to end, unless called on that thread. Closing twice
     * is harmless.
     */
    @Override
    public void close() {
        closing = true;
        worker.wakeUp();
        if (!inBackgroundThread()) {
            BlockingWaits.join(thread);
        }
    }

    private RequestFuture enqueueOperation(Function<? super Worker, ? extends Request> operation) {
        RequestFuture future =
                new RequestFuture(worker, thread, watcher, waits, Objects.requireNonNull(operation, "operation"));
        enqueue(future);
        return future;
    }

    private void enqueue(WorkerTask<?> task) {
        try {
            worker.execute(() -> {
                if (closing) {
                    task.failIfNotStarted(closed());
                } else {
                    task.run();
                }
            });
        } catch (RejectedExecutionException e) {
            task.failIfNotStarted(closed());
        }
    }

    private static WeftException closed() {
        return new WeftException(Status.CANCELLED.withDetail("the worker is closed"));
    }

    private void runLoop() {
        try {
            while (!closing) {
                runOnce();
                waits.endRound();
            }
        } finally {
            // Close after an error too, so that no caller waits for a thread that has ended.
            closing = true;
            closeWorker();
            waits.endRound();
        }
    }

    private void runOnce() {
        // Clear the interrupt flag. If a callback left it set, it would end every sleep at once.
        Thread.interrupted();
        try {
            worker.awaitProgress(MAX_SLEEP);
        } catch (WeftException e) {
            if (!e.status().equals(Status.INTERRUPTED)) {
                throw e;
            }
        } catch (IllegalStateException e) {
            // Either the worker was closed directly, or another thread is using it by mistake and will soon return.
            if (isWorkerClosed()) {
                closing = true;
            } else {
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }
    }

    private void closeWorker() {
        do {
            try {
                worker.close();
                return;
            } catch (IllegalStateException anotherThreadIsInside) {
                LockSupport.parkNanos(RETRY_NANOS);
            }
        } while (!isWorkerClosed());
    }

    private boolean isWorkerClosed() {
        try {
            worker.execute(() -> {});
            return false;
        } catch (RejectedExecutionException e) {
            return true;
        }
    }

    private boolean inBackgroundThread() {
        return Thread.currentThread().equals(thread);
    }

    private void requireOtherThread() {
        if (inBackgroundThread()) {
            throw new IllegalStateException(
                    "await would block " + thread.getName() + ", which it waits for; use submit");
        }
    }
}
