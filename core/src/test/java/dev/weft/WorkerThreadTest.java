package dev.weft;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkerThreadTest {
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final Duration SHORT = Duration.ofMillis(20);
    private static final long TAG = 7;

    private final Context context = Context.open();
    private final WorkerThread thread = WorkerThread.start(context.newWorker());
    private final Endpoint self = thread.call(worker -> worker.connect(worker.address()));
    private final MemorySegment buffer = word(0);

    @AfterEach
    void close() {
        Thread.interrupted();
        thread.close();
        context.close();
    }

    static MemorySegment word(long value) {
        return MemorySegment.ofArray(new long[] {value});
    }

    private static Status failureOf(ThrowingCallable call) {
        return catchThrowableOfType(WeftException.class, call).status();
    }

    private static Status failureOf(CompletableFuture<?> future) {
        return ((WeftException) future.handle((_, failure) -> failure).join()).status();
    }

    private CompletableFuture<Completion> postReceive() {
        CompletableFuture<Completion> future = thread.submit(worker -> worker.receive(buffer, TAG));
        thread.call(_ -> "posted");
        return future;
    }

    /** Shows that no receive is left posted: a message goes to a new one, and the old buffer stays as it was. */
    private void assertBufferIsFree() {
        MemorySegment other = word(0);
        thread.await(_ -> self.send(word(42), TAG), LONG);
        thread.await(worker -> worker.receive(other, TAG), LONG);
        assertThat(other.get(JAVA_LONG, 0)).isEqualTo(42);
        assertThat(buffer.get(JAVA_LONG, 0)).isZero();
    }

    /** Keeps the background thread inside a callback until the result is completed. */
    private CompletableFuture<Void> blockWorker() {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        thread.call(worker -> worker).execute(() -> {
            entered.complete(null);
            release.join();
        });
        entered.join();
        return release;
    }

    @Test
    void aFutureCannotBeEndedWhileItsOperationOwnsTheBuffer() {
        CompletableFuture<Completion> future = postReceive();
        assertThat(List.<ThrowingCallable>of(
                        () -> future.complete(null),
                        () -> future.completeAsync(() -> null),
                        () -> future.completeAsync(() -> null, Runnable::run),
                        () -> future.completeOnTimeout(null, 0, TimeUnit.SECONDS),
                        () -> future.obtrudeValue(null),
                        () -> future.obtrudeException(new TimeoutException())))
                .allSatisfy(call -> assertThatThrownBy(call).isInstanceOf(UnsupportedOperationException.class));

        thread.await(_ -> self.send(word(42), TAG), LONG);
        assertThat(future.join().length()).isEqualTo(Long.BYTES);
        assertThat(buffer.get(JAVA_LONG, 0)).isEqualTo(42);
    }

    @Test
    void aFutureCarriesTheOutcome() throws Exception {
        var received = thread.submit(worker -> worker.receive(buffer, TAG).attach("mine"));
        thread.await(_ -> self.send(word(42), TAG), LONG);

        assertThat(received.get())
                .extracting(Completion::kind, Completion::length, Completion::tag, Completion::attachment)
                .containsExactly(OperationKind.RECEIVE, 8L, TAG, "mine");
        assertThat(buffer.get(JAVA_LONG, 0)).isEqualTo(42);
    }

    @Test
    void aFailedOperationThrowsItsStatus() throws Exception {
        thread.await(_ -> self.send(MemorySegment.ofArray(new byte[9]), TAG), LONG);

        assertThat(failureOf(() -> thread.await(worker -> worker.receive(buffer, TAG), LONG)))
                .isEqualTo(Status.TRUNCATED);
    }

    @Test
    void whatAFunctionThrowsReachesItsCallerAndSparesTheWorker() throws Exception {
        Error error = new StackOverflowError();
        assertThatThrownBy(() -> thread.call(_ -> {
                    throw error;
                }))
                .isSameAs(error);
        assertThatThrownBy(() -> thread.await(_ -> null, LONG)).hasMessageContaining("no request");
        try (Arena confined = Arena.ofConfined()) {
            MemorySegment mine = confined.allocate(8);
            assertThat(thread.submit(_ -> self.send(mine, TAG))).failsWithin(LONG);
        }
        assertBufferIsFree();
    }

    @Test
    void theBackgroundThreadMayCallButNotAwait() {
        String nested = thread.call(_ -> thread.call(_ -> Thread.currentThread().getName()));
        assertThat(nested).startsWith("weft-worker-");

        thread.call(_ -> assertThatIllegalStateException()
                .isThrownBy(() -> thread.await(Worker::flush, LONG))
                .withMessageContaining("use submit"));
    }

    @Test
    void cancellingAFutureCancelsItsRequest() throws Exception {
        var future = postReceive();
        future.cancel(false);

        assertThatThrownBy(future::join).isInstanceOf(CancellationException.class);
        assertBufferIsFree();
    }

    @Test
    void onTheBackgroundThreadACancelAnswersAtOnce() {
        var future = postReceive();
        boolean cancelled = thread.call(_ -> future.cancel(false));

        assertThat(cancelled).isTrue();
    }

    @Test
    void orTimeoutCancelsTheRequestToo() throws Exception {
        assertThatThrownBy(postReceive().orTimeout(1, TimeUnit.MILLISECONDS)::join)
                .hasCauseInstanceOf(TimeoutException.class);
        assertBufferIsFree();
    }

    @Test
    void aTimeoutFreesTheBuffer() throws Exception {
        assertThat(failureOf(() -> thread.await(worker -> worker.receive(buffer, TAG), SHORT)))
                .isEqualTo(Status.TIMED_OUT);
        assertBufferIsFree();
    }

    @Test
    void anInterruptFreesTheBufferAndStaysSet() throws Exception {
        Thread caller = Thread.currentThread();
        Status status = failureOf(() -> thread.await(
                worker -> {
                    caller.interrupt();
                    return worker.receive(buffer, TAG);
                },
                LONG));

        assertThat(status).isEqualTo(Status.INTERRUPTED);
        assertThat(Thread.interrupted()).isTrue();
        assertBufferIsFree();
    }

    @Test
    void anOperationThatTimesOutInTheQueueNeverStarts() {
        AtomicBoolean started = new AtomicBoolean();
        var release = blockWorker();
        Status status = failureOf(() -> thread.await(
                worker -> {
                    started.set(true);
                    return worker.flush();
                },
                SHORT));
        release.complete(null);
        thread.call(_ -> "drained");

        assertThat(status).isEqualTo(Status.TIMED_OUT);
        assertThat(started).isFalse();
    }

    @Test
    void aTimeoutThatComesTooLateSaysThatTheBufferIsStillInUse() throws Exception {
        Worker peer = context.newWorker();
        WorkerAddress address = peer.address();
        Endpoint toPeer = thread.call(worker -> worker.connect(address));
        var greeted = thread.submit(_ -> toPeer.sendSync(word(1), TAG));
        peer.receive(buffer, TAG).await(LONG);
        while (!greeted.isDone()) {
            peer.awaitProgress(SHORT);
        }

        // The peer makes no progress now, so it can neither match the message nor acknowledge a cancel.
        UnfinishedException unfinished = catchThrowableOfType(
                UnfinishedException.class,
                () -> thread.await(_ -> toPeer.sendSync(word(2), TAG), Duration.ofSeconds(1)));

        assertThat(unfinished).hasMessageContaining("owns its buffer");
        assertThat(unfinished.reason()).isEqualTo(Status.TIMED_OUT);
        assertThat(unfinished.outcome().orElseThrow().cancel(true)).isFalse();
        assertThat(unfinished.outcome().orElseThrow()).isNotDone();
        thread.call(_ -> {
            toPeer.abort();
            return null;
        });
        assertThat(failureOf(unfinished.outcome().orElseThrow())).isEqualTo(Status.TIMED_OUT);
    }

    @Test
    void itExecutesTasksOnItsThreadUntilItIsClosed() {
        assertThat(CompletableFuture.supplyAsync(Thread::currentThread, thread).join())
                .isSameAs(thread.call(_ -> Thread.currentThread()));

        var last = CompletableFuture.runAsync(() -> {}, thread);
        thread.close();
        assertThat(last).isCompleted();
        assertThat(catchThrowableOfType(RejectedExecutionException.class, () -> thread.execute(() -> {})))
                .hasMessageContaining("closed");
    }

    @Test
    void aCancelledStreamReceiveTellsOfTheBytesThatItTook() throws Exception {
        thread.await(_ -> self.stream().send(word(1)), LONG);
        thread.await(_ -> self.stream().receive(MemorySegment.ofArray(new byte[1])), LONG);
        var rest = thread.submit(_ -> self.stream().receiveFully(buffer));
        thread.call(_ -> rest.cancel(false));

        assertThat(failureOf(rest).detail()).endsWith("after 7 bytes were received");
    }

    @Test
    void everyFutureOfASharedRequestCompletes() {
        var release = blockWorker();
        var first = thread.submit(_ -> self.close());
        var second = thread.submit(_ -> self.close());
        release.complete(null);

        assertThat(CompletableFuture.allOf(first, second)).succeedsWithin(LONG);
    }

    @Test
    void anInterruptOfTheBackgroundThreadIsHarmless() throws Exception {
        thread.call(_ -> Thread.currentThread()).interrupt();

        assertBufferIsFree();
    }

    @Test
    void closingEndsTheThreadAndEveryOperation() {
        Thread background = thread.call(_ -> Thread.currentThread());
        var pending = postReceive();
        thread.close();

        assertThat(background.isAlive()).isFalse();
        assertThat(pending).isDone();
        assertThat(failureOf(pending)).isEqualTo(Status.CANCELLED);
        assertThat(failureOf(thread.submit(Worker::flush))).isEqualTo(Status.CANCELLED);
        assertThat(failureOf(() -> thread.call(Worker::address))).isEqualTo(Status.CANCELLED);
    }

    @Test
    void closingTheWorkerItselfEndsTheThread() throws Exception {
        var pending = postReceive();
        Thread background = thread.call(worker -> {
            worker.close();
            return Thread.currentThread();
        });

        assertThat(background.join(LONG)).isTrue();
        assertThat(failureOf(pending)).isEqualTo(Status.CANCELLED);
    }
}
