package dev.weft;

import static dev.weft.WorkerThreadTest.word;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the waits return and throw, which does not depend on the transport. */
class WaitsTest {
    private static final Duration LONG = Duration.ofMinutes(1);

    private final Context context = Context.open();
    private final Worker worker = context.newWorker();
    private final Endpoint self = worker.connect(worker.address());
    private final Counter counter = worker.newCounter();

    @AfterEach
    void close() {
        Thread.interrupted();
        context.close();
    }

    private static Status failureOf(ThrowingCallable wait) {
        return catchThrowableOfType(WeftException.class, wait).status();
    }

    private static Status reasonOf(ThrowingCallable wait) {
        UnfinishedException unfinished = catchThrowableOfType(UnfinishedException.class, wait);
        assertThat(unfinished).hasMessageContaining("owns its buffer");
        assertThat(unfinished.outcome()).isEmpty();
        return unfinished.reason();
    }

    @Test
    void aWaitThatGivesUpLeavesItsRequestRunning() {
        Request receive = worker.receive(word(0), 0x1200, 0xFF00);
        assertThat(reasonOf(() -> receive.await(Duration.ofSeconds(-1)))).isEqualTo(Status.TIMED_OUT);
        Thread.currentThread().interrupt();
        assertThat(reasonOf(() -> receive.await(LONG))).isEqualTo(Status.INTERRUPTED);
        assertThat(reasonOf(() -> receive.awaitDone(LONG))).isEqualTo(Status.INTERRUPTED);
        assertThat(Thread.interrupted()).isTrue();

        self.send(word(1), 0x1334);
        self.send(word(1), 0x1234);
        assertThat(receive.await(LONG).tag()).isEqualTo(0x1234);
    }

    @Test
    void anInterruptDoesNotHideAnOutcome() {
        Request receive = worker.receive(word(0), 1);
        receive.cancel();
        Thread.currentThread().interrupt();

        assertThat(receive.awaitDone(LONG)).isTrue();
        assertThat(failureOf(() -> receive.await(LONG))).isEqualTo(Status.CANCELLED);
    }

    @Test
    void aCounterThrowsTheFirstOfItsNewErrorsOnce() {
        self.send(word(1), 1);
        worker.receive(MemorySegment.ofArray(new byte[1]), 1).countIn(counter).awaitDone(LONG);
        worker.receive(word(0), 2).countIn(counter).cancel();

        assertThat(counter.await(0, LONG)).as("a threshold that is reached").isTrue();
        assertThat(failureOf(() -> counter.await(1, LONG))).isEqualTo(Status.TRUNCATED);
        assertThat(counter.await(1, Duration.ZERO)).isFalse();
        assertThat(counter.errors()).isEqualTo(2);
    }

    @Test
    void aWaitRefusedInACallbackDoesNotEndTheOuterWait() {
        List<Throwable> refusals = new ArrayList<>();
        worker.execute(() -> refusals.add(catchThrowable(() -> counter.await(0, LONG))));
        worker.receive(word(0), 1).countIn(counter);
        self.send(word(1), 1);

        assertThat(counter.await(1, LONG)).isTrue();
        assertThat(refusals).singleElement().isInstanceOf(IllegalStateException.class);
    }
}
