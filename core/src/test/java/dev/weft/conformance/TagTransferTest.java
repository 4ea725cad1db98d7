package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBlank;
import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.assertPrefix;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.onHeap;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.pieces;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

class TagTransferTest extends ConnectedRig {
    @Conformance(variants = {DEFAULT_THRESHOLD, NEVER_RENDEZVOUS, ALWAYS_RENDEZVOUS})
    void everyLengthArrivesWholeExpectedOrNot_Q1() {
        for (int length : LENGTHS) {
            MemorySegment message = pattern(length, length);
            MemorySegment buffer = blank(length + 8L);
            assertDelivered(receiver.receive(buffer, TAG), out.send(message, TAG), length);
            assertPrefix(buffer, message);

            Request send = out.send(message, TAG);
            awaitArrival(TAG);
            assertDelivered(receiver.receive(buffer.fill(Payloads.BLANK), TAG), send, length);
            assertPrefix(buffer, message);
        }
    }

    @Conformance
    void rangesOfHeapAndNativeSegmentsMix() {
        Request send = sender.newRequest();
        Request receive = receiver.newRequest();
        for (int length : EACH_PROTOCOL) {
            MemorySegment message = pattern(length + 11L, length);
            for (MemorySegment source : List.of(message.asReadOnly(), onHeap(message))) {
                MemorySegment longs = MemorySegment.ofArray(new long[length / 8 + 3]);
                for (MemorySegment target : List.of(blank(length + 9L), onHeap(blank(length + 9L)), longs)) {
                    receiver.receive(target.fill(Payloads.BLANK), 5, length, TAG, Worker.MASK_EXACT, receive);
                    out.send(source, 3, length, TAG, send);
                    assertDelivered(receive, send, length);
                    assertBlank(target.asSlice(0, 5));
                    assertPrefix(target.asSlice(5), message.asSlice(3, length));
                }
            }
        }
    }

    @Conformance
    void listsGatherAndScatter() {
        Request send = sender.newRequest();
        Request receive = receiver.newRequest();
        for (int length : List.of(0, 1, SMALL, MEDIUM, LARGE)) {
            MemorySegment head = pattern(length, 1);
            MemorySegment tail = onHeap(pattern(Math.min(length, 300), 2));
            long total = length + tail.byteSize();
            MemorySegment buffer = blank(total + 40);
            receiver.receive(pieces(buffer), TAG, Worker.MASK_EXACT, receive);
            out.send(pieces(head).add(tail, 0, tail.byteSize()), TAG, send);
            assertDelivered(receive, send, total);
            assertBytes(buffer.asSlice(0, length), head);
            assertPrefix(buffer.asSlice(length), tail);

            out.sendSync(pieces(head), TAG, send);
            awaitArrival(TAG);
            receiver.receive(pieces(buffer.fill(Payloads.BLANK)), TAG, Worker.MASK_EXACT, receive);
            assertDelivered(receive, send, length);
            assertPrefix(buffer, head);
        }
    }

    @Conformance
    void truncationPlacesThePrefixAndConsumesTheMessage_U4_Q3_B5() {
        for (int length : EACH_PROTOCOL) {
            for (int room : List.of(0, length * 6 / 10, length - 1)) {
                for (boolean expected : List.of(true, false)) {
                    MemorySegment message = pattern(length, room);
                    MemorySegment buffer = blank(length);
                    Request send = out.send(message, TAG);
                    if (!expected) {
                        awaitArrival(TAG);
                    }
                    Request receive = expect(receiver.receive(buffer.asSlice(0, room), TAG), Status.TRUNCATED);
                    succeed(send, out.flush());
                    assertThat(receive.length()).isEqualTo(room);
                    assertThat(receive.overflow()).isEqualTo(length - room);
                    assertThat(receive.tag()).isEqualTo(TAG);
                    assertPrefix(buffer, message.asSlice(0, room));
                }
            }
        }
        assertCarries(out, receiver);
        assertThat(receiver.claim(0, Worker.MASK_ANY)).isNull();
    }

    @Conformance
    void aCompletedSendNoLongerReadsItsBuffer_U7_M2() {
        for (int length : EACH_PROTOCOL) {
            MemorySegment message = pattern(length, 1);
            MemorySegment buffer = blank(length);
            Request receive = receiver.receive(buffer, TAG);
            Request send = out.send(message, TAG);
            until(send::isDone);
            message.fill((byte) 0);
            succeed(send, receive);
            assertBytes(buffer, pattern(length, 1));
        }
    }

    @Conformance
    void onlyARendezvousSendWaitsForItsReceive_U7_R1() {
        Request large = out.send(pattern(LARGE, 1), 1);
        succeed(out.send(pattern(SMALL, 2), 2), out.send(pattern(MEDIUM, 3), 3));
        awaitArrival(1);
        settle();
        assertThat(large.isDone()).isFalse();
        assertThat(count(receiver, "heldBytes")).isLessThan(LARGE);
        succeed(receiver.receive(blank(LARGE), 1), large);
    }

    @Conformance
    void aSyncSendCompletesOnlyWhenAReceiveHasMatched_U6() {
        for (int length : List.of(0, SMALL, MEDIUM, LARGE)) {
            MemorySegment message = pattern(length, 1);
            Request send = out.sendSync(message, TAG);
            awaitArrival(TAG);
            succeed(out.flush());
            settle();
            assertThat(send.isDone()).isFalse();
            MemorySegment buffer = blank(length);
            assertDelivered(receiver.receive(buffer, TAG), send, length);
            assertBytes(buffer, message);

            Request posted = receiver.receive(buffer, TAG);
            out.sendSync(message, 0, length, TAG, send);
            assertThat(send.isDone()).isFalse();
            assertDelivered(posted, send, length);
        }
    }

    @Conformance
    void aSyncSendSucceedsAlthoughItsReceiveIsTruncated_U4() {
        for (int length : EACH_PROTOCOL) {
            Request receive = receiver.receive(blank(10), TAG);
            succeed(out.sendSync(pattern(length, 1), TAG));
            expect(receive, Status.TRUNCATED);
        }
    }

    @Conformance
    void manyTransfersCrossInBothDirections() {
        List<Request> requests = new ArrayList<>();
        List<MemorySegment> buffers = new ArrayList<>();
        for (int tag = 0; tag < 24; tag++) {
            int length = EACH_PROTOCOL.get(tag % 3);
            buffers.add(blank(length));
            requests.add((tag % 2 == 0 ? out : back).send(pattern(length, tag), tag));
        }
        for (int tag = buffers.size() - 1; tag >= 0; tag--) {
            requests.add((tag % 2 == 0 ? receiver : sender).receive(buffers.get(tag), tag));
        }
        succeed(requests);
        for (int tag = 0; tag < buffers.size(); tag++) {
            assertBytes(buffers.get(tag), pattern(EACH_PROTOCOL.get(tag % 3), tag));
        }
    }

    @Conformance(apart = true)
    void statisticsCountMessagesBytesAndProtocols() {
        for (int length : EACH_PROTOCOL) {
            succeed(receiver.receive(blank(length), TAG), out.send(pattern(length, 1), TAG));
        }
        long bytes = SMALL + MEDIUM + LARGE;
        for (Map<String, Long> sent : List.of(out.statistics(), sender.statistics())) {
            assertThat(sent)
                    .containsEntry("messagesSent", 3L)
                    .containsEntry("bytesSent", bytes)
                    .containsEntry("sentRendezvous", 1L)
                    .containsEntry("messagesReceived", 0L)
                    .containsEntry("pendingOperations", 0L)
                    .containsEntry("pendingBytes", 0L);
            assertThat(sent.get("sentEager") + sent.get("sentFragmented")).isEqualTo(2);
        }
        assertThat(back.statistics()).containsEntry("messagesReceived", 3L).containsEntry("bytesReceived", bytes);
        back.abort();
        assertThat(receiver.statistics()).containsEntry("messagesReceived", 3L).containsEntry("bytesReceived", bytes);
    }

    private void assertDelivered(Request receive, Request send, long length) {
        succeed(receive, send);
        assertThat(receive)
                .extracting(Request::kind, Request::length, Request::overflow, Request::tag, Request::endpoint)
                .containsExactly(OperationKind.RECEIVE, length, 0L, TAG, back);
        assertThat(send)
                .extracting(Request::kind, Request::length, Request::endpoint)
                .containsExactly(OperationKind.SEND, length, out);
    }
}
