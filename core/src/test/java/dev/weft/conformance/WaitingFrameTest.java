package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertPrefix;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Counter;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * A receive may take a message directly from the shared-memory ring. The result must be that of ordinary tag matching.
 */
class WaitingFrameTest extends ConnectedRig {
    @Conformance(only = Setup.MAILBOX)
    void aReceiveTakesAWaitingMessageWithoutProgress() {
        fillLastPostedReceive();
        out.send(pattern(SMALL, 1), TAG);
        MemorySegment buffer = blank(SMALL + 1);
        Counter counter = receiver.newCounter();
        Request request = receiver.newRequest().countIn(counter);
        receiver.receive(buffer, 0, buffer.byteSize(), 0, Worker.MASK_ANY, request);

        assertThat(request.status()).isEqualTo(Status.OK);
        assertThat(List.of(request.tag(), request.length(), counter.successes()))
                .containsExactly(TAG, (long) SMALL, 1L);
        assertPrefix(buffer, pattern(SMALL, 1));
        assertThat(count(receiver, "messagesReceived")).isEqualTo(2);
        succeed(back.close());
        until(() -> !out.status().isOk() || setup.way() == Setup.Way.ADDRESS);
        succeed(out.close());
    }

    @Conformance(only = Setup.MAILBOX)
    void aSynchronousSendIsAcknowledged() {
        fillLastPostedReceive();
        Request send = out.sendSync(word(5), TAG);
        MemorySegment buffer = word(0);
        pause(receiver);
        assertThat(receiver.receive(buffer, TAG).status()).isEqualTo(Status.OK);
        assertThat(wordIn(buffer)).isEqualTo(5);
        succeed(send);
    }

    @Conformance(only = Setup.MAILBOX)
    void aDirectReceiveOvertakesNoEarlierReceiveOrMessage() {
        fillLastPostedReceive();
        MemorySegment first = word(0);
        MemorySegment second = word(0);
        Request early = receiver.receive(first, TAG);
        out.send(word(1), TAG);
        out.send(word(2), TAG);
        succeed(early, receiver.receive(second, TAG));
        assertThat(List.of(wordIn(first), wordIn(second))).containsExactly(1L, 2L);

        out.send(word(3), TAG);
        awaitArrival(TAG);
        out.send(word(4), TAG);
        succeed(receiver.receive(first, TAG), receiver.receive(second, TAG));
        assertThat(List.of(wordIn(first), wordIn(second))).containsExactly(3L, 4L);
    }

    @Conformance(only = Setup.MAILBOX)
    void anotherTagAShortBufferAndAClosedArenaBehaveAsUsual() {
        fillLastPostedReceive();
        out.send(word(1), TAG);
        Request other = receiver.receive(word(0), ~TAG);
        other.cancel();
        expect(other, Status.CANCELLED);

        MemorySegment gone;
        try (Arena arena = Arena.ofConfined()) {
            gone = arena.allocate(Long.BYTES);
        }
        Request unusable = receiver.receive(gone, TAG);
        Request next = receiver.receive(word(0), TAG);
        expect(unusable, Status.INVALID_BUFFER);
        succeed(next);

        out.send(word(2), TAG);
        assertThat(expect(receiver.receive(blank(3), TAG), Status.TRUNCATED).overflow())
                .isEqualTo(5);
    }

    @Conformance(only = Setup.MAILBOX)
    void aHandlerThatReceivesDoesNotDisturbItsLane() {
        fillLastPostedReceive();
        MemorySegment buffer = word(0);
        List<Request> receives = new ArrayList<>();
        receiver.onActiveMessage(1, _ -> receives.add(receiver.receive(buffer, TAG)));
        out.sendActive(1, MemorySegment.NULL, word(0));
        out.send(word(7), TAG);
        until(() -> !receives.isEmpty());
        succeed(receives);
        assertThat(wordIn(buffer)).isEqualTo(7);
        assertThat(receives).hasSize(1);
    }

    @Conformance(only = Setup.MAILBOX)
    void aFloodStarvesNoOtherPeer() {
        Endpoint second = connect(newWorker(senderContext), receiver).client();
        fillLastPostedReceive();
        second.send(word(0), ~TAG);
        Request request = receiver.newRequest();
        int received = 0;
        do {
            out.send(word(0), TAG);
            receiver.receive(word(0), 0, Long.BYTES, 0, Worker.MASK_ANY, request);
            succeed(request);
        } while (request.tag() == TAG && ++received < 1_000_000);
        assertThat(request.tag()).isEqualTo(~TAG);
    }

    /** Makes the lane fill the last posted receive, after which a new receive looks in the ring first. */
    private void fillLastPostedReceive() {
        succeed(receiver.receive(word(0), TAG), out.send(word(0), TAG));
    }
}
