package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.assertPrefix;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.onHeap;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.pieces;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

class StreamTest extends ConnectedRig {
    @Conformance
    void everyLengthArrivesExpectedOrNot() {
        for (int length : LENGTHS.subList(1, LENGTHS.size())) {
            MemorySegment bytes = pattern(length, length);
            MemorySegment buffer = blank(length);
            Request send = out.stream().send(bytes);
            if (length % 2 == 0) {
                until(() -> back.stream().available() > 0);
            }
            Request receive = back.stream().receiveFully(buffer);
            succeed(send, receive);
            assertBytes(buffer, bytes);
            assertThat(send)
                    .extracting(Request::kind, Request::length, Request::endpoint)
                    .containsExactly(OperationKind.STREAM_SEND, (long) length, out);
            assertThat(receive)
                    .extracting(Request::kind, Request::length, Request::endpoint)
                    .containsExactly(OperationKind.STREAM_RECEIVE, (long) length, back);
        }
    }

    @Conformance
    void sendBoundariesVanish_U12() {
        MemorySegment bytes = pattern(LARGE, 1);
        SplittableRandom random = new SplittableRandom(12);
        for (long sent = 0, step; sent < LARGE; sent += step) {
            step = Math.min(LARGE - sent, random.nextInt(1 << random.nextInt(16)));
            out.stream().send(random.nextBoolean() ? bytes.asSlice(sent, step) : onHeap(bytes.asSlice(sent, step)));
        }
        MemorySegment buffer = onHeap(blank(LARGE));
        Request receive = receiver.newRequest();
        for (long received = 0; received < LARGE; received += receive.length()) {
            long room = Math.min(LARGE - received, 1 + random.nextInt(1 << random.nextInt(16)));
            back.stream().receive(buffer, received, room, receive);
            assertThat(succeed(receive).length()).isBetween(1L, room);
        }
        assertBytes(buffer, bytes);
    }

    @Conformance
    void aShortReceiveTakesWhatIsThereAndAFullOneWaits_U12() {
        MemorySegment bytes = pattern(100, 1);
        MemorySegment buffer = blank(100);
        Request some = back.stream().receive(buffer);
        succeed(out.stream().send(bytes.asSlice(0, 0)));
        settle();
        assertThat(some.isDone()).isFalse();
        succeed(out.stream().send(bytes.asSlice(0, 10)));
        assertThat(succeed(some).length()).isEqualTo(10);

        Request rest = back.stream().receiveFully(buffer.asSlice(10));
        succeed(out.stream().send(bytes.asSlice(10, 89)));
        settle();
        assertThat(rest.isDone()).isFalse();
        succeed(out.stream().send(bytes.asSlice(99)), rest);
        assertBytes(buffer, bytes);
    }

    @Conformance
    void waitingReceivesAreFilledInOrder() {
        MemorySegment bytes = pattern(MEDIUM, 1);
        MemorySegment buffer = blank(MEDIUM);
        List<Request> requests = Stream.generate(receiver::newRequest).limit(3).toList();
        back.stream().receiveFully(buffer, 0, 5, requests.get(0));
        back.stream().receiveFully(pieces(buffer.asSlice(5, MEDIUM - 6)), requests.get(1));
        back.stream().receive(pieces(buffer.asSlice(MEDIUM - 1)), requests.get(2));
        Request first = sender.newRequest();
        Request second = sender.newRequest();
        out.stream().send(pieces(bytes.asSlice(0, MEDIUM - 9)), first);
        out.stream().send(bytes, MEDIUM - 9, 9, second);
        succeed(requests);
        succeed(first, second);
        assertBytes(buffer, bytes);
    }

    @Conformance
    void anEmptyReceiveTellsThatBytesAreThere() {
        Request readable = back.stream().receive(blank(0));
        settle();
        assertThat(readable.isDone()).isFalse();
        succeed(out.stream().send(word(1)), readable);
        assertThat(readable.length()).isZero();
        assertThat(back.stream().available()).isEqualTo(Long.BYTES);
    }

    @Conformance
    void finishingEndsOneDirectionAfterItsBytes() {
        out.stream().send(pattern(MEDIUM, 1));
        succeed(out.stream().finish());
        MemorySegment buffer = blank(MEDIUM + 1);
        assertThat(expect(back.stream().receiveFully(buffer), Status.END_OF_STREAM)
                        .length())
                .isEqualTo(MEDIUM);
        assertPrefix(buffer, pattern(MEDIUM, 1));
        expect(back.stream().receive(buffer), Status.END_OF_STREAM);

        succeed(back.stream().send(word(1)), out.stream().receiveFully(word(0)));
        assertCarries(out, receiver);
        assertThatIllegalStateException().isThrownBy(() -> out.stream().send(word(1)));
    }

    @Conformance
    void bytesSentBeforeACloseAreReadBeforeTheEnd_U13() {
        out.stream().send(pattern(MEDIUM, 1));
        succeed(out.close());
        settle();
        MemorySegment buffer = blank(MEDIUM);
        succeed(back.stream().receiveFully(buffer));
        assertBytes(buffer, pattern(MEDIUM, 1));
        expect(back.stream().receive(buffer), Status.END_OF_STREAM);
    }

    @Conformance
    void bytesThatArrivedBeforeAResetAreReadBeforeTheError_U13() {
        succeed(out.stream().send(word(42)));
        until(() -> back.stream().available() == Long.BYTES);
        out.abort();
        until(() -> !back.status().isOk());
        MemorySegment buffer = word(0);
        succeed(back.stream().receive(buffer));
        assertThat(wordIn(buffer)).isEqualTo(42);
        expect(back.stream().receive(buffer), Status.CONNECTION_RESET);
    }

    @Conformance
    void failureEndsStreamReceivesButNotTaggedOnes_U13() {
        Request tagged = receiver.receive(word(0), TAG);
        Request remote = back.stream().receive(word(0));
        Request local = out.stream().receive(word(0));
        out.abort();
        expect(local, Status.CANCELLED);
        expect(remote, Status.CONNECTION_RESET);
        assertThat(tagged.isDone()).isFalse();
        succeed(connect(sender, receiver).client().send(word(1), TAG), tagged);
    }
}
