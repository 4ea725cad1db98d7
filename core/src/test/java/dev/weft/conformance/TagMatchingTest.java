package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.assertPrefix;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.pieces;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Counter;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

class TagMatchingTest extends ConnectedRig {
    private static final int MANY = 100_000;

    @Conformance
    void aMaskComparesOnlyItsBits_U1() {
        Request highBit = receive(word(0), Long.MIN_VALUE | 0xFF, Long.MIN_VALUE);
        Request nibble = receive(word(0), 0xA5, 0xF0);
        Request any = receive(word(0), 12345, Worker.MASK_ANY);
        succeed(out.send(word(0), 0x15), out.send(word(0), 0x1AF), out.send(word(0), Long.MIN_VALUE));
        assertThat(succeed(any).tag()).isEqualTo(0x15);
        assertThat(succeed(nibble).tag()).isEqualTo(0x1AF);
        assertThat(succeed(highBit).tag()).isEqualTo(Long.MIN_VALUE);
    }

    @Conformance
    void anExactTagComparesAllSixtyFourBits_U1() {
        for (int bit = 0; bit < Long.SIZE; bit++) {
            out.send(word(bit), TAG ^ (1L << bit));
        }
        out.send(word(-1), TAG);
        assertThat(receiveWord(TAG, Worker.MASK_EXACT)).isEqualTo(-1);
        for (int bit = Long.SIZE - 1; bit >= 0; bit--) {
            assertThat(receiveWord(TAG ^ (1L << bit), Worker.MASK_EXACT)).isEqualTo(bit);
        }
    }

    @Conformance
    void receivesBelongToTheWorkerNotToAnEndpoint_U1() {
        Endpoint second = connect(sender, receiver).client();
        out.send(word(1), TAG);
        second.send(word(2), TAG);
        assertThat(List.of(receiveWord(TAG, Worker.MASK_EXACT), receiveWord(TAG, Worker.MASK_EXACT)))
                .containsExactlyInAnyOrder(1L, 2L);
    }

    @Conformance
    void aMessageTakesTheEarliestReceiveExactOrNot_U2() {
        long[] masks = {Worker.MASK_EXACT, Worker.MASK_ANY, 0xFF, Worker.MASK_EXACT, Worker.MASK_EXACT, Worker.MASK_ANY
        };
        List<MemorySegment> buffers = new ArrayList<>();
        List<Request> receives = new ArrayList<>();
        for (long mask : masks) {
            buffers.add(word(-1));
            receives.add(receive(buffers.getLast(), TAG, mask));
        }
        assertThat(count(receiver, "postedReceives")).isEqualTo(masks.length);
        for (int index = 0; index < masks.length; index++) {
            out.send(word(index), TAG);
        }
        succeed(receives);
        assertThat(buffers).map(Payloads::wordIn).containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
    }

    @Conformance
    void aReceiveTakesTheEarliestMessageThatMatches_U2() {
        long[] tags = {0x10, 0x21, 0x10, 0x22, 0x30};
        for (int index = 0; index < tags.length; index++) {
            out.send(word(index), tags[index]);
        }
        awaitArrival(0x30);
        assertThat(count(receiver, "unexpectedMessages")).isEqualTo(tags.length);
        assertThat(receiveWord(0x20, 0xF0)).isEqualTo(1);
        assertThat(receiveWord(0x10, Worker.MASK_EXACT)).isEqualTo(0);
        assertThat(receiveWord(0, Worker.MASK_ANY)).isEqualTo(2);
        assertThat(receiveWord(0x30, Worker.MASK_EXACT)).isEqualTo(4);
        assertThat(receiveWord(0, Worker.MASK_ANY)).isEqualTo(3);
    }

    @Conformance
    void messagesMatchInSendOrderAcrossProtocols_U3() {
        List<Integer> lengths = List.of(LARGE, SMALL, MEDIUM, 0, LARGE, LARGE, 8, MEDIUM, SMALL);
        for (boolean expected : List.of(true, false)) {
            List<Request> requests = new ArrayList<>();
            for (int index = 0; index < lengths.size(); index++) {
                MemorySegment message = pattern(lengths.get(index), index);
                requests.add(index % 4 == 2 ? out.sendSync(message, TAG) : out.send(message, TAG));
            }
            if (!expected) {
                until(() -> count(receiver, "unexpectedMessages") == lengths.size());
            }
            List<MemorySegment> buffers =
                    lengths.stream().map(_ -> blank(LARGE)).toList();
            buffers.forEach(buffer -> requests.add(receiver.receive(buffer, TAG)));
            succeed(requests);
            for (int index = 0; index < lengths.size(); index++) {
                assertPrefix(buffers.get(index), pattern(lengths.get(index), index));
            }
        }
    }

    @Conformance
    void aProbeReportsTheWholeLengthAndLeavesTheMessage_U5() {
        Request found = receiver.newRequest();
        for (int length : EACH_PROTOCOL) {
            Request send = out.send(pattern(length, 1), TAG);
            until(() -> receiver.probe(0, Worker.MASK_ANY, found));
            assertThat(receiver.probe(TAG + 1, Worker.MASK_EXACT, found)).isFalse();
            assertThat(found)
                    .extracting(Request::status, Request::kind, Request::tag, Request::length)
                    .containsExactly(Status.OK, OperationKind.PROBE, TAG, (long) length);
            succeed(receiver.receive(blank(length), TAG), send);
            assertThat(receiver.probe(0, Worker.MASK_ANY, found)).isFalse();
        }
    }

    @Conformance(apart = true)
    void probeAndClaimMakeNoProgress_U5() {
        pause(receiver);
        succeed(out.send(word(1), TAG));
        settle();
        assertThat(receiver.probe(TAG, Worker.MASK_EXACT, receiver.newRequest()))
                .isFalse();
        assertThat(receiver.claim(TAG, Worker.MASK_EXACT)).isNull();
        resume(receiver);
        assertThat(receiveWord(TAG, Worker.MASK_EXACT)).isOne();
    }

    @Conformance
    void onlyItsHandleReceivesAClaimedMessageAndOnlyOnce_U5() {
        for (int length : EACH_PROTOCOL) {
            Request send = out.send(pattern(length, 1), TAG);
            awaitArrival(TAG);
            TaggedMessage claimed = receiver.claim(0, Worker.MASK_ANY);
            assertThat(claimed.tag()).isEqualTo(TAG);
            assertThat(claimed.length()).isEqualTo(length);

            out.send(word(2), TAG);
            assertThat(receiveWord(TAG, Worker.MASK_EXACT)).isEqualTo(2);
            MemorySegment buffer = blank(length);
            succeed(claimed.receive(buffer), send);
            assertBytes(buffer, pattern(length, 1));
            assertThatIllegalStateException().isThrownBy(() -> claimed.receive(buffer));
        }
    }

    @Conformance
    void aClaimedMessageCanBeScatteredOrTruncated() {
        Request receive = receiver.newRequest();
        for (int length : EACH_PROTOCOL) {
            MemorySegment message = pattern(length, 1);
            MemorySegment buffer = blank(length);
            out.send(message, 1);
            out.send(message, 2);
            awaitArrival(2);
            receiver.claim(2, Worker.MASK_EXACT).receive(buffer, 0, 60, receive);
            assertThat(expect(receive, Status.TRUNCATED).overflow()).isEqualTo(length - 60);
            assertPrefix(buffer, message.asSlice(0, 60));
            receiver.claim(1, Worker.MASK_EXACT).receive(pieces(buffer), receive);
            assertThat(succeed(receive).tag()).isOne();
            assertBytes(buffer, message);
        }
    }

    /** Each receive is the last of 100,000 to be posted, so a search through them would take billions of steps. */
    @Conformance(by = Setup.Way.ADDRESS, only = Setup.SELF)
    void anExactTagIsFoundAmongAHundredThousandReceives() {
        MemorySegment buffer = word(0);
        Counter received = receiver.newCounter();
        for (long index = 0; index < MANY; index++) {
            receiver.receive(buffer, highBitsTag(index)).countIn(received);
        }
        Request send = sender.newRequest();
        int rounds = 2 * MANY;
        for (long round = 1; round <= rounds; round++) {
            Request latest = receiver.receive(buffer, highBitsTag(MANY + round));
            out.send(buffer, 0, 0, highBitsTag(MANY + round), send);
            until(() -> latest.isDone() && send.isDone());
        }
        assertThat(received.successes()).isZero();
        for (long index = MANY - 1; index >= 0; index--) {
            out.send(buffer, highBitsTag(index));
        }
        until(() -> received.successes() == MANY);
    }

    @Conformance(by = Setup.Way.ADDRESS, only = Setup.SELF)
    void anExactTagIsFoundAmongAHundredThousandMessages() {
        for (long index = 0; index < MANY; index++) {
            out.send(word(index), highBitsTag(index));
        }
        until(() -> count(receiver, "unexpectedMessages") == MANY);
        MemorySegment buffer = word(-1);
        for (long index = MANY - 1; index >= 0; index--) {
            Request receive = receiver.receive(buffer, highBitsTag(index));
            until(receive::isDone);
            assertThat(wordIn(buffer)).isEqualTo(index);
        }
    }

    /**
     * Tags that differ only in their high half, as those of MPI and Spark do, which would collide under a poor hash.
     */
    private static long highBitsTag(long index) {
        return index << Integer.SIZE;
    }

    private long receiveWord(long tag, long mask) {
        MemorySegment buffer = word(Long.MIN_VALUE);
        succeed(receive(buffer, tag, mask));
        return wordIn(buffer);
    }
}
