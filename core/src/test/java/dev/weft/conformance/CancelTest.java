package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBlank;
import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Atomic;
import dev.weft.Completion;
import dev.weft.CompletionQueue;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.List;

class CancelTest extends ConnectedRig {
    @Conformance
    void aCancelledReceiveGivesOneEntryAndItsRequestWorksAgain_U11_Q4_B4() {
        CompletionQueue queue = receiver.newCompletionQueue(8);
        Request receive = receiver.newRequest().reportTo(queue);
        MemorySegment abandoned = blank(8);
        for (long mask : List.of(Worker.MASK_EXACT, Worker.MASK_ANY)) {
            receiver.receive(abandoned, 0, 8, TAG, mask, receive);
            receive.cancel();
            receive.cancel();
            expect(receive, Status.CANCELLED);
            assertThat(queue.read()).extracting(Completion::status).containsExactly(Status.CANCELLED);
        }

        MemorySegment buffer = word(0);
        receiver.receive(buffer, 0, 8, TAG, Worker.MASK_EXACT, receive);
        succeed(out.send(word(42), TAG), receive);
        receive.cancel();
        assertThat(queue.read()).extracting(Completion::status).containsExactly(Status.OK);
        assertThat(wordIn(buffer)).isEqualTo(42);
        assertBlank(abandoned);
    }

    @Conformance
    void cancellingOneReceiveKeepsTheOrderOfTheOthers_U11() {
        List<MemorySegment> buffers = List.of(word(0), word(0), word(0));
        List<Request> receives =
                buffers.stream().map(buffer -> receiver.receive(buffer, TAG)).toList();
        receives.get(1).cancel();
        succeed(out.send(word(1), TAG), out.send(word(2), TAG), receives.get(0), receives.get(2));
        assertThat(buffers).map(Payloads::wordIn).containsExactly(1L, 0L, 2L);
    }

    @Conformance
    void aMatchedReceiveIsPastCancelling_U11() {
        Request send = out.send(pattern(LARGE, 1), TAG);
        awaitArrival(TAG);
        MemorySegment buffer = blank(LARGE);
        Request receive = receiver.receive(buffer, TAG);
        receive.cancel();
        succeed(receive, send);
        assertBytes(buffer, pattern(LARGE, 1));
    }

    @Conformance(apart = true)
    void anOperationThatHasNotStartedIsNeverSent_P6() {
        Region region = servedRegion(8);
        int filled = fillLane(out).size();
        long pending = out.pendingBytes();
        List<Request> cancelled = List.of(
                out.send(word(1), 1),
                out.sendSync(pattern(LARGE, 1), 1),
                out.stream().send(word(1)),
                reach(region).put(word(1), 0),
                reach(region).fetch(Atomic.ADD_64, 0, 1));
        Request kept = out.send(word(2), 2);
        cancelled.forEach(Request::cancel);
        cancelled.forEach(request -> expect(request, Status.CANCELLED));
        assertThat(out.pendingBytes()).isLessThanOrEqualTo(pending + Long.BYTES);

        resume(receiver);
        receiveQueuedSends(filled);
        succeed(kept, receiver.receive(word(0), 2), out.flush());
        assertThat(receiver.claim(0, Worker.MASK_ANY)).isNull();
        assertThat(back.stream().available()).isZero();
        assertBlank(region.memory());
    }

    @Conformance
    void aCancelledStreamReceiveTellsWhatItPlacedAndLosesNothing() {
        MemorySegment bytes = pattern(30, 1);
        MemorySegment buffer = blank(30);
        succeed(out.stream().send(bytes.asSlice(0, 10)));
        until(() -> back.stream().available() == 10);
        Request partial = back.stream().receiveFully(buffer);
        partial.cancel();
        assertThat(expect(partial, Status.CANCELLED).length()).isEqualTo(10);

        succeed(out.stream().send(bytes.asSlice(10)), back.stream().receiveFully(buffer.asSlice(10)));
        assertBytes(buffer, bytes);
    }
}
