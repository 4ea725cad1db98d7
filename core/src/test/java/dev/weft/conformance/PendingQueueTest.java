package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Counter;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

class PendingQueueTest extends ConnectedRig {
    @Conformance(apart = true)
    void aFullLaneQueuesSendsAndRefusesNone_P1_P2_M1() {
        List<Request> sends = fillLane(out);
        settle();
        assertThat(sends.getLast().status()).isEqualTo(Status.IN_PROGRESS);
        assertThat(count(out, "pendingBytes")).isEqualTo(out.pendingBytes());

        resume(receiver);
        receiveQueuedSends(sends.size());
        succeed(sends);
        assertThat(out.pendingBytes()).isZero();
        assertThat(count(out, "pendingOperations")).isZero();
    }

    @Conformance(apart = true)
    void noSendOvertakesAWaitingOneNotEvenFromACallback_P3_B16() {
        List<Request> sends = fillLane(out);
        List<Request> late = new ArrayList<>();
        late.add(out.send(word(0), TAG));
        for (Request send : sends) {
            if (!send.isDone()) {
                send.onCompletion(_ -> late.add(out.send(word(late.size()), TAG)));
            }
        }
        resume(receiver);
        receiveQueuedSends(sends.size());
        succeed(sends);
        assertThat(late).hasSizeGreaterThan(2);
        MemorySegment buffer = word(-1);
        for (int index = 0; index < late.size(); index++) {
            succeed(receiver.receive(buffer, TAG));
            assertThat(wordIn(buffer)).isEqualTo(index);
        }
    }

    @Conformance
    void anEndpointWithAnEndlessBacklogStarvesNoOther_P4() {
        Endpoint modest = connect(sender, receiver).client();
        MemorySegment chunk = pattern(MEDIUM, 1);
        receiver.onActiveMessage(1, _ -> {});
        Request receive = receiver.receive(blank(LARGE), TAG);
        Request send = modest.send(pattern(LARGE, 2), TAG);
        until(() -> {
            while (out.pendingBytes() < 4L * MEDIUM) {
                out.sendActive(1, MemorySegment.NULL, chunk);
            }
            return receive.isDone() && send.isDone();
        });
        succeed(receive, send);
    }

    @Conformance(apart = true)
    void aStalledEndpointNeitherHoldsUpOthersNorKeepsTheWorkerBusy_P5() {
        Worker third = newWorker(newContext());
        Endpoint free = connect(sender, third).client();
        List<Request> stalled = fillLane(out);
        assertCarries(free, third);
        settle();
        until(() -> sender.progress() == 0 && sender.arm());

        resume(receiver);
        receiveQueuedSends(stalled.size());
    }

    @Conformance(apart = true)
    void abortingPurgesOnlyThatEndpointsQueue_P6_P7_F8_B17() {
        Endpoint doomed = connect(sender, receiver).client();
        List<Request> spared = fillLane(out);
        List<Request> purged = new ArrayList<>();
        Counter completions = sender.newCounter();
        MemorySegment bytes = pattern(MEDIUM, 1);
        while (doomed.pendingBytes() < 3L * MEDIUM) {
            purged.add(doomed.send(bytes, 1).countIn(completions));
        }
        purged.add(doomed.flush().countIn(completions));
        doomed.abort();

        expect(purged.getLast(), Status.CANCELLED);
        expect(purged.get(purged.size() - 2), Status.CANCELLED);
        settle();
        assertThat(completions.successes() + completions.errors()).isEqualTo(purged.size());
        assertThat(doomed.pendingBytes()).isZero();
        resume(receiver);
        receiveQueuedSends(spared.size());
        succeed(spared);
    }

    @Conformance(apart = true)
    void repliesWaitForRoomInsteadOfBeingDropped_R2() {
        Region region = senderContext.register(pattern(LARGE, 3), Access.ALL);
        MemorySegment fetched = blank(LARGE);
        Request sync = back.sendSync(word(1), 1);
        Request rendezvous = back.send(pattern(LARGE, 2), 2);
        until(() -> count(sender, "unexpectedMessages") == 2);
        List<Request> filling = fillLane(out);
        Request get = back.remoteRegion(region.key()).get(fetched, 0);
        List<Request> receives = List.of(sender.receive(word(0), 1), sender.receive(blank(LARGE), 2));
        settle();

        resume(receiver);
        succeed(sync, rendezvous, get);
        succeed(receives);
        assertBytes(fetched, pattern(LARGE, 3));
        receiveQueuedSends(filling.size());
    }
}
