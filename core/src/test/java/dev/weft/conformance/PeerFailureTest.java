package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ActiveMessage;
import dev.weft.Atomic;
import dev.weft.Counter;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

class PeerFailureTest extends ConnectedRig {
    private final List<Status> failures = new ArrayList<>();

    @Conformance(apart = true)
    void everyKindOfOperationEndsOnceWhenThePeerGoes_U22_B15() {
        RemoteRegion remote = reach(servedRegion(LARGE));
        Counter completions = sender.newCounter();
        pause(receiver);
        List<Request> requests = new ArrayList<>(everyWaitingOperation(remote));
        requests.add(fillLane(out).getLast());
        requests.addAll(everyWaitingOperation(remote));
        requests.forEach(request -> request.countIn(completions));
        close(receiver);

        requests.forEach(request -> expect(request, Status.CONNECTION_RESET));
        everyWaitingOperation(remote).forEach(request -> expect(request, Status.CONNECTION_RESET));
        expect(remote.put(word(1), 0), Status.CONNECTION_RESET);
        settle();
        assertThat(completions.errors()).isEqualTo(requests.size());
        assertThat(out.status()).isEqualTo(Status.CONNECTION_RESET);
        assertThat(out.pendingBytes()).isZero();
    }

    @Conformance
    void theHandlerRunsOnceInsideProgressEvenIfSetLate_U23() {
        out.send(pattern(LARGE, 1), TAG);
        back.abort();
        until(() -> !out.status().isOk());
        out.onDisconnect(failures::add);
        assertThat(failures).isEmpty();
        settle();
        assertThat(failures).containsExactly(Status.CONNECTION_RESET);
        expect(out.close(), Status.CONNECTION_RESET);
        settle();
        assertThat(failures).hasSize(1);
    }

    @Conformance
    void theHandlerNeverRunsAfterClose_U23() {
        out.onDisconnect(failures::add);
        out.send(pattern(LARGE, 1), TAG);
        Request close = out.close();
        back.abort();
        expect(close, Status.CONNECTION_RESET);
        settle();
        assertThat(failures).isEmpty();
    }

    @Conformance
    void otherEndpointsGoOn() {
        Pair doomed = connect(sender, receiver);
        MemorySegment buffer = blank(LARGE);
        List<Request> spared = List.of(out.send(pattern(LARGE, 1), 1), receiver.receive(buffer, 1));
        Request lost = doomed.client().send(pattern(LARGE, 2), 2);
        doomed.server().abort();
        expect(lost, Status.CONNECTION_RESET);
        succeed(spared);
        assertBytes(buffer, pattern(LARGE, 1));
    }

    @Conformance(
            apart = true,
            variants = {DEFAULT_THRESHOLD, NEVER_RENDEZVOUS})
    void aHalfReceivedMessageFailsItsReceive() {
        int length = 24 << 20;
        MemorySegment buffer = blank(length);
        Request receive = receiver.receive(buffer, TAG);
        out.send(Arena.ofAuto().allocate(length), TAG);
        until(() -> wordIn(buffer) == 0);
        close(sender);
        expect(receive, Status.CONNECTION_RESET);
    }

    @Conformance
    void wholeMessagesOutliveTheirSenderAndAnnouncedOnesDoNot() {
        out.send(pattern(LARGE, 1), 1);
        out.send(pattern(LARGE, 2), 2);
        succeed(out.send(pattern(MEDIUM, 3), 3), out.sendActive(1, MemorySegment.NULL, MemorySegment.NULL));
        succeed(reach(servedRegion(8)).get(word(0), 0));
        TaggedMessage claimed = receiver.claim(2, Worker.MASK_EXACT);
        out.abort();
        until(() -> !back.status().isOk());

        assertThat(receiver.claim(1, Worker.MASK_EXACT)).isNull();
        expect(claimed.receive(blank(LARGE)), Status.CONNECTION_RESET);
        MemorySegment buffer = blank(MEDIUM);
        succeed(receiver.receive(buffer, 3));
        assertBytes(buffer, pattern(MEDIUM, 3));
    }

    @Conformance
    void aKeptMessageFailsItsFetchOnceTheSenderHasGone() {
        List<ActiveMessage> kept = new ArrayList<>();
        receiver.onActiveMessage(1, message -> kept.add(message.keep()));
        out.sendActive(1, word(1), pattern(LARGE, 1));
        out.sendActive(1, word(2), pattern(LARGE, 2));
        until(() -> kept.size() == 2);
        out.abort();
        until(() -> !back.status().isOk());
        expect(kept.getFirst().receive(blank(LARGE)), Status.CONNECTION_RESET);
        kept.getLast().reject(Status.REJECTED);
    }

    private List<Request> everyWaitingOperation(RemoteRegion remote) {
        return List.of(
                out.send(pattern(LARGE, 1), 1),
                out.sendSync(word(1), 1),
                out.sendActive(1, word(1), pattern(LARGE, 1)),
                out.stream().receive(word(0)),
                remote.get(blank(LARGE), 0),
                remote.fetch(Atomic.ADD_64, 0, 1),
                out.flush());
    }
}
