package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Access;
import dev.weft.EndpointOptions;
import dev.weft.OperationKind;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;

class CloseTest extends ConnectedRig {
    private final List<Status> failures = new ArrayList<>();

    @Conformance
    void aCloseFinishesEveryEarlierOperationFirst_U20() {
        Region region = servedRegion(LARGE);
        MemorySegment fetched = blank(LARGE);
        List<Request> earlier = List.of(
                out.send(pattern(LARGE, 1), 1),
                out.sendSync(word(2), 2),
                reach(region).put(pattern(LARGE, 3), 0),
                reach(region).get(fetched, 0));
        out.onDisconnect(failures::add);
        Request close = out.close();
        assertThat(out.close()).isSameAs(close);
        expect(out.send(word(3), 3), Status.NOT_CONNECTED);
        settle();
        assertThat(close.isDone()).isFalse();

        MemorySegment buffer = blank(LARGE);
        succeed(receiver.receive(buffer, 1), receiver.receive(word(0), 2), close);
        assertThat(close.kind()).isSameAs(OperationKind.CLOSE);
        assertThat(earlier).extracting(Request::status).containsOnly(Status.OK);
        assertBytes(buffer, pattern(LARGE, 1));
        assertBytes(region.memory(), pattern(LARGE, 3));
        assertThat(out.status()).isEqualTo(Status.NOT_CONNECTED);
        assertThat(failures).isEmpty();
    }

    @Conformance(apart = true)
    void aCloseOnAFullLaneDeliversEverything_M3_B13() {
        List<Request> sends = fillLane(out);
        Request close = out.close();
        settle();
        assertThat(close.isDone()).isFalse();
        resume(receiver);
        receiveQueuedSends(sends.size() - 1);
        succeed(close);
        close(sender);
        assertThat(succeed(receiver.receive(blank(MEDIUM), TAG)).length()).isEqualTo(MEDIUM);
    }

    @Conformance(by = Setup.Way.LISTENER)
    void behindAListenerThePeerHandlesEarlierMessagesAndIsThenTold_U20_M4() {
        List<Object> events = new ArrayList<>();
        receiver.onActiveMessage(1, message -> events.add(message.length()));
        back.onDisconnect(events::add);
        out.sendActive(1, MemorySegment.NULL, pattern(MEDIUM, 1));
        succeed(out.close());
        until(() -> events.size() == 2);
        assertThat(events).containsExactly((long) MEDIUM, Status.CLOSED_BY_PEER);
        expect(back.send(word(1), TAG), Status.CLOSED_BY_PEER);
        succeed(back.close());
    }

    @Conformance(by = Setup.Way.ADDRESS, apart = true)
    void byAddressThePeerMayKeepSendingUntilTheWorkerGoes_U20() {
        back.onDisconnect(failures::add);
        succeed(out.close());
        expect(back.stream().receive(word(0)), Status.END_OF_STREAM);
        assertCarries(back, sender);
        succeed(back.sendSync(pattern(LARGE, 1), TAG), sender.receive(blank(LARGE), TAG));
        assertThat(failures).isEmpty();

        close(sender);
        until(() -> !failures.isEmpty());
        assertThat(failures).containsExactly(Status.CLOSED_BY_PEER);
    }

    @Conformance
    void bothEndsMayCloseAtOnce_M4() {
        List<Request> requests = List.of(
                receiver.receive(blank(LARGE), 1),
                sender.receive(blank(LARGE), 2),
                out.send(pattern(LARGE, 1), 1),
                back.send(pattern(LARGE, 2), 2),
                out.close(),
                back.close());
        succeed(requests);
        until(() -> count(sender, "endpoints") + count(receiver, "endpoints") == 0);
    }

    @Conformance(settings = "WEFT_CLOSE_TIMEOUT=20ms")
    void aCloseThatCannotFinishTimesOutAndFreesTheEndpoint_U20_M4() {
        Request send = out.send(pattern(LARGE, 1), TAG);
        Status status = expect(out.close(), Status.TIMED_OUT).status();
        assertThat(status.detail()).contains("WEFT_CLOSE_TIMEOUT");
        expect(send, Status.TIMED_OUT);
        until(() -> !back.status().isOk());
    }

    @Conformance
    void abortCancelsWithoutThePeerWhichSeesAReset_U21_F7() {
        back.onDisconnect(failures::add);
        out.onDisconnect(status -> failures.add(Status.PROTOCOL_ERROR.withDetail("ran after abort: " + status)));
        List<Request> unfinished = List.of(
                out.send(pattern(LARGE, 1), TAG),
                out.sendSync(word(1), TAG),
                reach(servedRegion(8)).get(word(0), 0),
                out.flush());
        out.abort();
        assertThat(unfinished).extracting(Request::status).containsOnly(Status.CANCELLED);
        expect(out.send(word(1), TAG), Status.NOT_CONNECTED);
        assertThat(out.status()).isEqualTo(Status.NOT_CONNECTED);
        until(() -> !failures.isEmpty());
        settle();
        assertThat(failures).containsExactly(Status.CONNECTION_RESET);
    }

    @Conformance
    void abortEndsACloseThatIsUnderWay() {
        out.send(pattern(LARGE, 1), TAG);
        Request close = out.close();
        awaitArrival(TAG);
        out.abort();
        expect(close, Status.CANCELLED);
    }

    @Conformance(apart = true)
    void closingInEveryStateAndTwiceKeepsTheCountOfEndpointsRight_B12_B14() {
        for (int steps = 0; steps < 8; steps++) {
            Pair pair = startConnecting(sender, receiver, EndpointOptions.DEFAULT);
            for (int round = 0; round < steps * steps; round++) {
                progress();
            }
            if (steps % 2 == 0) {
                pair.client().abort();
                pair.client().abort();
            }
            List<Request> closes = List.of(pair.client().close(), pair.server().close());
            until(() -> closes.stream().allMatch(Request::isDone));
            pair.server().abort();
        }
        assertCarries(out, receiver);
        until(() -> count(sender, "endpoints") == 1 && count(receiver, "endpoints") == 1);
    }

    @Conformance
    void closingAWorkerCancelsEverythingAndRunsTheCallbacks() {
        List<Object> events = new ArrayList<>();
        sender.receive(word(0), 1).onCompletion(done -> events.add(done.status()));
        out.send(pattern(LARGE, 1), 2).onCompletion(done -> events.add(done.status()));
        out.stream().receive(word(0)).onCompletion(done -> events.add(done.status()));
        awaitArrival(2);
        sender.execute(() -> events.add("task"));
        close(sender);
        sender.close();
        sender.wakeUp();

        assertThat(events).containsExactlyInAnyOrder(Status.CANCELLED, Status.CANCELLED, Status.CANCELLED, "task");
        assertThat(sender.statistics())
                .containsEntry("activeRequests", 0L)
                .containsEntry("buffersInUse", 0L)
                .containsEntry("heldBytes", 0L);
        assertThatIllegalStateException().isThrownBy(sender::progress);
        assertThatIllegalStateException().isThrownBy(() -> sender.receive(word(0), 1));
        assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> sender.execute(() -> {}));
    }

    @Conformance(apart = true)
    void closingAContextClosesItsWorkersAndRegions() {
        Region region = receiverContext.allocate(8, Access.ALL);
        RemoteRegion remote = reach(region);
        Request receive = receiver.receive(word(0), TAG);
        forget(receiver);
        receiverContext.close();
        receiverContext.close();

        assertThat(receive.status()).isEqualTo(Status.CANCELLED);
        assertThatIllegalStateException().isThrownBy(receiverContext::newWorker);
        assertThatIllegalStateException().isThrownBy(() -> receiverContext.allocate(8, Access.ALL));
        until(() -> !out.status().isOk());
        expect(remote.get(word(0), 0), Status.CONNECTION_RESET);
    }
}
