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
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

class ActiveMessageTest extends ConnectedRig {
    private static final int ID = 7;
    private static final MemorySegment EMPTY = MemorySegment.NULL;

    private final List<ActiveMessage> kept = new ArrayList<>();

    @Conformance(variants = {DEFAULT_THRESHOLD, NEVER_RENDEZVOUS})
    void headerAndDataOfEveryLengthArrive() {
        int[] headerLengths = {0, 1, 24, 300, ActiveMessage.MAX_HEADER_LENGTH};
        for (int index = 0; index < LENGTHS.size(); index++) {
            MemorySegment header = pattern(headerLengths[index % headerLengths.length], -index);
            MemorySegment data = pattern(LENGTHS.get(index), index);
            MemorySegment buffer = blank(data.byteSize() + 8);
            MemorySegment headerCopy = blank(header.byteSize() + 3);
            List<Request> receives = new ArrayList<>();
            receiver.onActiveMessage(ID, message -> {
                assertThat(message.id()).isEqualTo(ID);
                assertThat(message.headerLength()).isEqualTo(header.byteSize());
                assertThat(message.length()).isEqualTo(data.byteSize());
                assertBytes(message.header(), header);
                message.copyHeader(headerCopy, 1);
                receives.add(message.receive(buffer));
            });
            Request send = succeed(out.sendActive(ID, header, data));
            until(() -> !receives.isEmpty());

            assertThat(send.kind()).isSameAs(OperationKind.ACTIVE_SEND);
            assertThat(succeed(receives.getFirst()))
                    .extracting(Request::kind, Request::length)
                    .containsExactly(OperationKind.ACTIVE_RECEIVE, data.byteSize());
            assertPrefix(headerCopy.asSlice(1), header);
            assertPrefix(buffer, data);
        }
    }

    @Conformance
    void optionsDecideWhetherTheDataComesAlong() {
        receiver.onActiveMessage(ID, message -> kept.add(message.keep()));
        succeed(send(pattern(LARGE, 1), ActiveOptions.NO_REPLY.withEager()));
        ActiveMessage eager = next();
        assertThat(eager.isDataHere()).isTrue();
        assertBytes(eager.data(), pattern(LARGE, 1));

        for (int length : List.of(0, SMALL)) {
            Request send = send(pattern(length, 2), ActiveOptions.NO_REPLY.withRendezvous());
            ActiveMessage announced = next();
            assertThat(announced.isDataHere()).isFalse();
            assertThatIllegalStateException().isThrownBy(announced::data);
            MemorySegment buffer = blank(length);
            succeed(announced.receive(buffer), send);
            assertBytes(buffer, pattern(length, 2));
        }
    }

    @Conformance
    void viewsAreReadOnlyAndOnlyAKeptMessageOutlivesItsHandler_U14() {
        List<ActiveMessage> leaked = new ArrayList<>();
        receiver.onActiveMessage(ID, message -> {
            assertThat(List.of(message.header(), message.data())).allMatch(MemorySegment::isReadOnly);
            leaked.add(message);
            kept.add(message.keep());
        });
        for (int index = 0; index < 20; index++) {
            succeed(out.sendActive(ID, word(index), pattern(100L * index, index)));
        }
        until(() -> kept.size() == 20);
        for (int index = 0; index < 20; index++) {
            assertThat(wordIn(kept.get(index).header())).isEqualTo(index);
            assertBytes(kept.get(index).data(), pattern(100L * index, index));
        }
        assertThatIllegalStateException().isThrownBy(leaked.getFirst()::data);
    }

    @Conformance
    void aViewThatEscapesItsHandlerCannotReadFreedMemory_U14() {
        List<MemorySegment> views = new ArrayList<>();
        receiver.onActiveMessage(ID, message -> views.add(message.data()));
        succeed(out.sendActive(ID, EMPTY, word(42)));
        until(() -> !views.isEmpty());
        assertThatIllegalStateException().isThrownBy(() -> wordIn(views.getFirst()));
    }

    @Conformance
    void largeDataWaitsWithTheSenderAndIsFetchedOnce_U15() {
        receiver.onActiveMessage(ID, message -> kept.add(message.keep()));
        Request send = out.sendActive(ID, word(42), pattern(LARGE, 1));
        ActiveMessage message = next();
        settle();
        assertThat(send.isDone()).isFalse();
        assertThat(wordIn(message.header())).isEqualTo(42);

        MemorySegment buffer = blank(LARGE);
        Request receive = message.receive(buffer);
        message.reject(Status.REJECTED);
        assertThatIllegalStateException().isThrownBy(() -> message.receive(buffer));
        succeed(receive, send);
        assertBytes(buffer, pattern(LARGE, 1));
    }

    @Conformance
    void droppedDataSucceedsAndRefusedDataFailsTheSend_U15_R1() {
        MemorySegment data = pattern(LARGE, 1);
        receiver.onActiveMessage(1, _ -> {});
        receiver.onActiveMessage(2, message -> message.reject(Status.NO_MEMORY));
        receiver.onActiveMessage(ID, message -> kept.add(message.keep()));
        succeed(out.sendActive(1, EMPTY, data));
        expect(out.sendActive(2, EMPTY, data), Status.NO_MEMORY);
        succeed(out.sendActive(2, EMPTY, word(1)));
        for (Status verdict : List.of(Status.OK, Status.REJECTED)) {
            Request send = out.sendActive(ID, EMPTY, data);
            next().reject(verdict);
            expect(send, verdict);
        }
    }

    @Conformance
    void dataIsGatheredScatteredAndTruncated() {
        Request send = sender.newRequest();
        Request receive = receiver.newRequest();
        receiver.onActiveMessage(ID, message -> kept.add(message.keep()));
        for (int length : EACH_PROTOCOL) {
            MemorySegment data = pattern(length, 1);
            MemorySegment buffer = onHeap(blank(length));
            out.sendActive(ID, word(1), pieces(data), ActiveOptions.NO_REPLY, send);
            next().receive(pieces(buffer), receive);
            succeed(send, receive);
            assertBytes(buffer, data);

            out.sendActive(ID, EMPTY, data, 1, length - 1, ActiveOptions.NO_REPLY, send);
            next().receive(buffer.fill(Payloads.BLANK), 0, 60, receive);
            assertThat(expect(receive, Status.TRUNCATED).overflow()).isEqualTo(length - 61);
            assertPrefix(buffer, data.asSlice(1, 60));
            succeed(send);
        }
    }

    @Conformance
    void handlersRunInSendOrderWhateverTheProtocol_U17() {
        List<Long> seen = new ArrayList<>();
        receiver.onActiveMessage(0, message -> seen.add(wordIn(message.header())));
        receiver.onActiveMessage(65_535, message -> seen.add(wordIn(message.header())));
        List<Request> sends = new ArrayList<>();
        for (int index = 0; index < 18; index++) {
            int length = EACH_PROTOCOL.get((index + index / 6) % 3);
            sends.add(out.sendActive(index % 2 * 65_535, word(index), pattern(length, index)));
        }
        succeed(sends);
        until(() -> seen.size() == sends.size());
        assertThat(seen).isSorted().doesNotHaveDuplicates();
    }

    @Conformance
    void aHandlerAnswersThroughTheReplyEndpoint() {
        List<Long> answers = new ArrayList<>();
        sender.onActiveMessage(8, message -> answers.add(wordIn(message.header())));
        receiver.onActiveMessage(ID, message -> {
            assertThat(message.replyEndpoint()).isSameAs(back);
            message.replyEndpoint().sendActive(8, word(message.length()), EMPTY);
        });
        EACH_PROTOCOL.forEach(length -> out.sendActive(ID, EMPTY, pattern(length, 1)));
        until(() -> answers.size() == 3);
        assertThat(answers).containsExactly((long) SMALL, (long) MEDIUM, (long) LARGE);

        receiver.onActiveMessage(ID, message -> kept.add(message.keep()));
        succeed(send(word(1), ActiveOptions.NO_REPLY));
        assertThat(next().replyEndpoint()).isNull();
    }

    @Conformance
    void aMessageWithoutAHandlerIsDroppedWithAWarning_U16() {
        receiver.onActiveMessage(4242, message -> kept.add(message.keep()));
        receiver.onActiveMessage(4242, null);
        succeed(out.sendActive(4242, EMPTY, word(1)), out.sendActive(4242, EMPTY, pattern(MEDIUM, 1)));
        expect(out.sendActive(4242, EMPTY, pattern(LARGE, 1)), Status.INVALID_PARAMETER);
        assertCarries(out, receiver);
        assertThat(kept).isEmpty();
        assertThat(log.messages()).anyMatch(message -> message.contains("4242"));
    }

    @Conformance
    void badIdsAndHeadersThrow() {
        MemorySegment tooLong = blank(ActiveMessage.MAX_HEADER_LENGTH + 1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> out.sendActive(ID, tooLong, EMPTY))
                .withMessageContainingAll("8140", "8141");
        for (int id : List.of(-1, 65_536)) {
            assertThatIllegalArgumentException().isThrownBy(() -> out.sendActive(id, EMPTY, EMPTY));
            assertThatIllegalArgumentException().isThrownBy(() -> receiver.onActiveMessage(id, _ -> {}));
        }
    }

    private Request send(MemorySegment data, ActiveOptions options) {
        Request request = sender.newRequest();
        out.sendActive(ID, EMPTY, data, 0, data.byteSize(), options, request);
        return request;
    }

    private ActiveMessage next() {
        until(() -> !kept.isEmpty());
        return kept.removeFirst();
    }

    @Conformance
    void viewsAreAlignedToEightBytesWhateverTheLengths() {
        List<MemorySegment> seen = new ArrayList<>();
        List<Long> addresses = new ArrayList<>();
        receiver.onActiveMessage(1, message -> {
            ActiveMessage kept = message.keep();
            for (MemorySegment view : List.of(message.header(), message.data(), kept.header(), kept.data())) {
                addresses.add(view.address());
                seen.add(Payloads.onHeap(view));
            }
        });
        for (int length : List.of(1, 2, 3, 4, 5, 6, 7, 8, 601, MEDIUM)) {
            seen.clear();
            List<MemorySegment> parts = List.of(pattern(length % 100, 1), pattern(length, 2));
            succeed(out.sendActive(1, parts.get(0), parts.get(1)));
            until(() -> seen.size() == 4);
            for (int view = 0; view < 4; view++) {
                assertBytes(seen.get(view), parts.get(view % 2));
            }
        }
        assertThat(addresses).allMatch(address -> address % Long.BYTES == 0);
    }
}
