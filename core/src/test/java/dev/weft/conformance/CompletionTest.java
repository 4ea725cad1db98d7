package dev.weft.conformance;

import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import dev.weft.Completion;
import dev.weft.CompletionQueue;
import dev.weft.Counter;
import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.UnfinishedException;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

class CompletionTest extends ConnectedRig {
    private static final Duration SHORT_TIMEOUT = Duration.ofMillis(2);

    @Conformance
    void aNewRequestIsDoneAndABusyOneCannotBeReused() {
        Request request = receiver.newRequest();
        assertThat(request.isDone()).isTrue();
        assertThat(request.kind()).isSameAs(OperationKind.NONE);
        MemorySegment buffer = word(0);
        receiver.receive(buffer, 0, 8, TAG, Worker.MASK_EXACT, request);
        assertThatIllegalStateException().isThrownBy(() -> back.send(word(1), 0, 8, 1, request));
        succeed(out.send(word(42), TAG), request);
        assertThat(wordIn(buffer)).isEqualTo(42);
    }

    @Conformance
    void aCallbackRunsOnceInsideProgressEvenIfTheSendLeftAtOnce_U8() {
        List<Status> calls = new ArrayList<>();
        Request request = sender.newRequest().onCompletion(done -> calls.add(done.status()));
        out.send(word(1), 0, 8, TAG, request);
        assertThat(request.isDone()).isFalse();
        assertThat(calls).isEmpty();
        succeed(request);

        Request finished = succeed(out.send(word(2), TAG));
        finished.onCompletion(done -> calls.add(done.status()));
        assertThat(calls).hasSize(1);
        settle();
        assertThat(calls).containsExactly(Status.OK, Status.OK);
    }

    @Conformance
    void removingACallbackSilencesItButCancelsNothing_U8() {
        MemorySegment buffer = word(0);
        List<Request> calls = new ArrayList<>();
        Request receive = receiver.receive(buffer, TAG).onCompletion(calls::add).onCompletion(null);
        succeed(out.send(word(42), TAG), receive);
        assertThat(wordIn(buffer)).isEqualTo(42);
        assertThat(calls).isEmpty();
    }

    @Conformance
    void aCallbackMayReuseItsRequestWithoutDeepeningTheStack() {
        int rounds = 5000;
        MemorySegment buffer = word(0);
        Counter received = receiver.newCounter();
        for (int index = 0; index < rounds; index++) {
            out.send(buffer, TAG);
        }
        until(() -> count(receiver, "unexpectedMessages") == rounds);
        int[] left = {rounds};
        Request request = receiver.newRequest().countIn(received).onCompletion(done -> {
            if (--left[0] > 0) {
                receiver.receive(buffer, 0, 8, TAG, Worker.MASK_EXACT, done);
            }
        });
        receiver.receive(buffer, 0, 8, TAG, Worker.MASK_EXACT, request);
        until(() -> left[0] == 0);
        assertThat(received.successes()).isEqualTo(rounds);
    }

    @Conformance
    void awaitThrowsAFailureAndATimeoutLeavesTheRequestPosted() {
        Request receive = receiver.receive(blank(4), TAG);
        assertThat(receive.awaitDone(SHORT_TIMEOUT)).isFalse();
        assertThatExceptionOfType(UnfinishedException.class)
                .isThrownBy(() -> receive.await(Duration.ZERO))
                .matches(unfinished -> unfinished.reason().equals(Status.TIMED_OUT));

        succeed(out.send(word(1), TAG));
        assertThat(receive.awaitDone(Setup.PATIENCE)).isTrue();
        assertThatExceptionOfType(WeftException.class)
                .isThrownBy(() -> receive.await(Setup.PATIENCE))
                .matches(failure -> failure.status().equals(Status.TRUNCATED));

        succeed(out.send(word(1), TAG));
        Request next = receiver.receive(word(0), TAG);
        assertThat(next.await(ChronoUnit.FOREVER.getDuration())).isSameAs(next);
    }

    @Conformance
    void entriesHoldSuccessesAndErrorsInOrder_Q1_Q2_Q7_B7() {
        CompletionQueue queue = receiver.newCompletionQueue(8);
        Request request = receiver.newRequest().reportTo(queue);
        out.send(pattern(100, 1), 1);
        out.send(pattern(100, 1), 2);
        out.stream().send(word(1));
        receiver.receive(blank(200), 0, 200, 0, Worker.MASK_ANY, request.attach("whole"));
        succeed(request);
        receiver.receive(blank(60), 0, 60, 0, Worker.MASK_ANY, request.attach("cut"));
        expect(request, Status.TRUNCATED);
        receiver.receive(blank(60), 0, 60, 3, Worker.MASK_EXACT, request.attach("cancelled"));
        request.cancel();
        back.stream()
                .receive(blank(60), 0, 60, expect(request, Status.CANCELLED).attach(null));
        succeed(request);

        assertThat(queue.size()).isEqualTo(4);
        assertThat(queue.read())
                .extracting(
                        Completion::attachment,
                        Completion::status,
                        Completion::kind,
                        Completion::length,
                        Completion::overflow,
                        Completion::tag,
                        Completion::value,
                        Completion::endpoint)
                .containsExactly(
                        tuple("whole", Status.OK, OperationKind.RECEIVE, 100L, 0L, 1L, 0L, back),
                        tuple("cut", Status.TRUNCATED, OperationKind.RECEIVE, 60L, 40L, 2L, 0L, back),
                        tuple("cancelled", Status.CANCELLED, OperationKind.RECEIVE, 0L, 0L, 0L, 0L, null),
                        tuple(null, Status.OK, OperationKind.STREAM_RECEIVE, 8L, 0L, 0L, 0L, back));
    }

    @Conformance
    void aQueueLosesNothingAndIsReadInBatches_Q5_B2_B3() {
        int total = 1001;
        CompletionQueue queue = receiver.newCompletionQueue(4);
        List<Request> receives = new ArrayList<>();
        for (int index = 0; index < total; index++) {
            receives.add(receiver.receive(word(0), TAG).attach(index).reportTo(queue));
            out.send(word(index), TAG);
        }
        succeed(receives);
        assertThat(queue.size()).isEqualTo(total);
        List<Object> order = new ArrayList<>();
        while (queue.size() > 0) {
            List<Completion> batch = queue.read();
            assertThat(batch).hasSize(Math.min(4, total - order.size()));
            batch.forEach(entry -> order.add(entry.attachment()));
        }
        assertThat(order).isEqualTo(IntStream.range(0, total).boxed().toList());
    }

    @Conformance
    void anIdleQueueStaysEmptyAndALanesFailureReachesIt_Q2_Q6_B8() {
        CompletionQueue queue = receiver.newCompletionQueue(4);
        back.stream().receive(word(0)).reportTo(queue);
        settle();
        assertThat(queue.read()).isEmpty();
        assertThat(queue.read(SHORT_TIMEOUT)).isEmpty();
        receiver.wakeUp();
        assertThat(queue.read(ChronoUnit.FOREVER.getDuration())).isEmpty();

        out.abort();
        assertThat(queue.read(Setup.PATIENCE)).extracting(Completion::status).containsExactly(Status.CONNECTION_RESET);
        assertThatIllegalArgumentException().isThrownBy(() -> receiver.newCompletionQueue(0));
    }

    @Conformance
    void aFinishedShortFormIsStillReportedOnce() {
        CompletionQueue queue = sender.newCompletionQueue(4);
        Counter counter = sender.newCounter();
        succeed(out.send(word(1), TAG)).attach("late").reportTo(queue).countIn(counter);
        settle();
        assertThat(queue.read()).extracting(Completion::attachment).containsExactly("late");
        assertThat(counter.successes()).isOne();
    }

    @Conformance
    void aCounterKeepsErrorsApartAndAWaitEndsAtEachNewOne_R6() {
        Counter counter = receiver.newCounter();
        for (int tag = 1; tag <= 2; tag++) {
            receiver.receive(word(0), tag).countIn(counter);
        }
        assertThat(counter.await(1, SHORT_TIMEOUT)).isFalse();
        succeed(out.send(word(1), 1));
        assertThat(counter.await(1, Setup.PATIENCE)).isTrue();

        receiver.receive(word(0), 3).countIn(counter).cancel();
        assertThatExceptionOfType(WeftException.class)
                .isThrownBy(() -> counter.await(2, ChronoUnit.FOREVER.getDuration()))
                .matches(failure -> failure.status().equals(Status.CANCELLED));
        succeed(out.send(word(1), 2));
        assertThat(counter.await(2, Setup.PATIENCE)).isTrue();
        assertThat(List.of(counter.successes(), counter.errors())).containsExactly(2L, 1L);
    }
}
