package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.BY_ADDRESS;
import static dev.weft.interop.Cases.Group.BY_LISTENER;
import static dev.weft.interop.Cases.Group.IN_PEER_MODE;
import static dev.weft.interop.Fixture.assertReceived;
import static dev.weft.interop.Fixture.outcome;
import static dev.weft.interop.peer.Answer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Request;
import dev.weft.Status;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.NativeEndpoint;
import dev.weft.interop.peer.Payload;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

class CloseTest {
    private static final long TAG = 1;
    private static final long LARGE = 2_000_000;

    @Cases(ALL)
    void U20_weftsCloseDeliversEverything(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            List<Payload> tail = tail();
            Payload large = Payload.of(LARGE);
            Answer largeReceived = fixture.peer.receive(large, TAG + 1);
            tail.forEach(payload -> pair.ours().send(payload.bytes(), TAG));
            pair.ours().send(large.bytes(), TAG + 1);
            pair.ours().close().await(TIMEOUT);

            if (setup.way().byListener()) {
                assertLost(pair.theirs());
            }
            largeReceived.assertGot(large);
            tail.forEach(payload -> fixture.peer.receive(payload, TAG).assertGot(payload));
        });
    }

    @Cases(ALL)
    void U20_nativesCloseDeliversEverything(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connectFully();
            List<Payload> tail = tail();
            tail.forEach(payload -> pair.theirs().send(payload, TAG));
            Payload lastBytes = Payload.of(50_000);
            pair.theirs().sendStream(lastBytes);
            pair.theirs().close().assertOk();
            fixture.peer.kill();

            assertThat(fixture.awaitEnd(pair.ours())).isEqualTo(Status.CONNECTION_RESET);
            tail.forEach(payload -> fixture.receive(payload, TAG));
            MemorySegment buffer = lastBytes.newBuffer();
            assertReceived(pair.ours().stream().receiveFully(buffer), lastBytes, buffer);
        });
    }

    @Cases(BY_LISTENER)
    void U20_nativesCloseEndsAListenersConnection(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connectFully();
            pair.theirs().close().assertOk();
            assertThat(fixture.awaitEnd(pair.ours())).isEqualTo(Status.CONNECTION_RESET);
            fixture.connectFully();
        });
    }

    @Cases(BY_ADDRESS)
    void U20_nativeStillReceivesAfterClosingByAddress(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connectFully();
            pair.theirs().close().assertOk();
            fixture.deliver(pair.ours(), Payload.of(100), TAG);
            pair.ours().close().await(TIMEOUT);
        });
    }

    @Cases(IN_PEER_MODE)
    void bothSidesCloseAtOnce(Setup setup) {
        Fixture.run(setup, fixture -> {
            for (int round = 0; round < 10; round++) {
                EndpointPair pair = fixture.connectFully();
                Answer theirs = pair.theirs().close();
                assertThat(outcome(pair.ours().close())).isIn(Status.OK, Status.CONNECTION_RESET);
                assertThat(theirs.status()).isIn(Status.OK, Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
            }
        });
    }

    @Cases(IN_PEER_MODE)
    void U21_weftsAbortCancelsItsRequestsAndFailsThePeer(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair bystander = fixture.connectFully();
            EndpointPair pair = fixture.connectFully();
            Request unmatched = pair.ours().send(Payload.of(LARGE).bytes(), TAG);
            fixture.peer.awaitMessage(TAG);
            pair.ours().abort();
            assertThat(outcome(unmatched)).isEqualTo(Status.CANCELLED);
            assertLost(pair.theirs());
            fixture.assertPaired(bystander);
        });
    }

    @Cases(IN_PEER_MODE)
    void U21_nativesForcedCloseFailsWeftsRequests(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair bystander = fixture.connectFully();
            EndpointPair pair = fixture.connectFully();
            assertEverythingFails(fixture, pair, () -> pair.theirs().abort().assertOk());
            fixture.assertPaired(bystander);
        });
    }

    @Cases(ALL)
    void U22_aKilledPeerFailsWeftsRequests(Setup setup) {
        Fixture.run(setup, fixture -> assertEverythingFails(fixture, fixture.connectFully(), fixture.peer::kill));
    }

    @Cases(IN_PEER_MODE)
    void U22_nativeNoticesThatWeftsWorkerHasClosed(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connectFully();
            Answer failure = fixture.peer.start("failure", pair.theirs().number());
            fixture.worker.close();
            assertThat(failure.awaitWithoutProgress().status()).isIn(Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
        });
    }

    private static void assertEverythingFails(Fixture fixture, EndpointPair pair, Runnable fault) {
        List<Status> failures = new ArrayList<>();
        pair.ours().onDisconnect(failures::add);
        List<Request> requests = List.of(
                pair.ours().sendSync(Payload.of(8).bytes(), TAG),
                pair.ours().send(Payload.of(LARGE).bytes(), TAG + 1),
                pair.ours().stream().receive(Payload.of(8).newBuffer()));
        fixture.peer.awaitMessage(TAG + 1);
        fault.run();
        for (Request request : requests) {
            assertThat(outcome(request)).isEqualTo(Status.CONNECTION_RESET);
        }
        assertThat(outcome(pair.ours().send(Payload.of(8).bytes(), TAG))).isEqualTo(Status.CONNECTION_RESET);
        fixture.await("the failure handler", () -> !failures.isEmpty());
        assertThat(failures).containsExactly(Status.CONNECTION_RESET);
    }

    /** The releases differ in what they report, by which socket they see end first. */
    private static void assertLost(NativeEndpoint endpoint) {
        assertThat(endpoint.awaitFailure()).isIn(Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
    }

    private static List<Payload> tail() {
        return Stream.generate(() -> Payload.of(1000)).limit(200).toList();
    }
}
