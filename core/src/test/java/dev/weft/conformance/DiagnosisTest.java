package dev.weft.conformance;

import static dev.weft.testing.Payloads.blank;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Access;
import dev.weft.ConnectionRequest;
import dev.weft.Listener;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.Snapshot;
import dev.weft.Status;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Errors say which thing is wrong, and a snapshot says what is waiting. */
class DiagnosisTest extends ConnectedRig {
    @Conformance
    void aTimeoutNamesTheTagTheMaskAndThePeer() {
        Request fromAny = receiver.receive(blank(8), 0x12, 0xFF);
        Request send = out.sendSync(blank(8), 0x34);
        String peer = sender.snapshot().endpoints().stream()
                .filter(endpoint -> !endpoint.oldestOperation().isEmpty())
                .findFirst()
                .orElseThrow()
                .peer();

        assertThatThrownBy(() -> fromAny.await(Duration.ZERO))
                .hasMessageContaining("tag 0x12 under mask 0xff, from any peer");
        assertThatThrownBy(() -> send.await(Duration.ZERO)).hasMessageContaining("tag 0x34, with " + peer);
        fromAny.cancel();
    }

    @Conformance
    void anUnhandledActiveMessageNamesItsIdAtBothEnds() {
        assertThat(expect(out.sendActive(77, MemorySegment.NULL, blank(LARGE)), Status.INVALID_PARAMETER)
                        .status()
                        .detail())
                .contains("no handler", "id 77");
        assertThat(log.messages()).anyMatch(message -> message.contains("id 77 has no handler"));
    }

    @Conformance
    void anInvalidBufferSaysWhy() {
        Arena arena = Arena.ofConfined();
        Region region = receiverContext.allocate(8, Access.ALL);
        MemorySegment foreign = CompletableFuture.supplyAsync(
                        () -> Arena.ofConfined().allocate(8), task -> new Thread(task).start())
                .join();
        List<Request> receives = Stream.of(arena.allocate(8), region.memory(), foreign)
                .map(buffer -> receiver.receive(buffer, TAG))
                .toList();
        arena.close();
        region.close();

        out.send(blank(8), TAG);

        assertThat(receives.stream()
                        .map(receive ->
                                expect(receive, Status.INVALID_BUFFER).status().detail()))
                .satisfiesExactly(
                        detail -> assertThat(detail).isEqualTo("its arena has been closed"),
                        detail -> assertThat(detail).isEqualTo("its region has been closed"),
                        detail -> assertThat(detail).startsWith("its arena is confined to another thread"));
    }

    @Conformance(
            settings = "UCX_LOG_LEVEL=debug",
            only = {"mailbox", "tcp"},
            by = Setup.Way.LISTENER)
    void theDebugLogTellsOfEachConnectRefusalAndFailure() {
        try (Listener listener = receiver.listen(setup.anyPort(), ConnectionRequest::reject)) {
            expect(own(sender.connect(listener.address())).flush(), Status.REJECTED);
        }
        out.abort();
        until(() -> !back.status().isOk());

        assertThat(String.join("\n", log.messages()))
                .containsSubsequence(
                        "Listening at",
                        "Connecting with",
                        "asks the listener",
                        "over " + setup.lane(),
                        "Refused",
                        "could not be made: rejected",
                        "has ended: connection reset");
    }

    @Conformance(settings = "WEFT_STALL_TIME=20ms", apart = true)
    void aSnapshotFromAnotherThreadShowsWhatWaits() {
        out.send(blank(LARGE), 0x34);
        Snapshot.OfWorker[] seen = {null};

        until(() -> {
            seen[0] = CompletableFuture.supplyAsync(sender::snapshot).join();
            return seen[0].endpoints().getFirst().stall().startsWith("send");
        });

        Snapshot.OfEndpoint endpoint = seen[0].endpoints().getFirst();
        assertThat(List.of(endpoint.stall(), endpoint.oldestOperation()))
                .containsOnly("send of tag 0x34 waits for a matching receive");
        assertThat(endpoint.lanes()).containsExactly(setup.lane());
        assertThat(endpoint.statistics()).containsEntry("pendingBytes", (long) LARGE);
        assertThat(endpoint.statistics().get("oldestWaitMillis")).isGreaterThanOrEqualTo(20);
        assertThat(seen[0].thread()).isEqualTo(Thread.currentThread().getName());
    }
}
