package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.BY_ADDRESS;
import static dev.weft.interop.Cases.Group.BY_LISTENER;
import static dev.weft.interop.Cases.Group.IN_PEER_MODE;
import static dev.weft.interop.Session.assertReceived;
import static dev.weft.interop.Session.outcome;
import static dev.weft.interop.peer.Answer.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Request;
import dev.weft.Status;
import dev.weft.interop.Session.Link;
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
        Session.run(setup, session -> {
            Link link = session.connect();
            List<Payload> tail = tail();
            Payload large = Payload.of(LARGE);
            Answer largeReceived = session.peer.receive(large, TAG + 1);
            tail.forEach(payload -> link.ours().send(payload.bytes(), TAG));
            link.ours().send(large.bytes(), TAG + 1);
            link.ours().close().await(PATIENCE);

            if (setup.way().byListener()) {
                assertLost(link.theirs());
            }
            largeReceived.assertGot(large);
            tail.forEach(payload -> session.peer.receive(payload, TAG).assertGot(payload));
        });
    }

    @Cases(ALL)
    void U20_nativesCloseDeliversEverything(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connectFully();
            List<Payload> tail = tail();
            tail.forEach(payload -> link.theirs().send(payload, TAG));
            Payload lastBytes = Payload.of(50_000);
            link.theirs().sendStream(lastBytes);
            link.theirs().close().assertOk();
            session.peer.kill();

            assertThat(session.awaitEnd(link.ours())).isEqualTo(Status.CONNECTION_RESET);
            tail.forEach(payload -> session.receive(payload, TAG));
            MemorySegment room = lastBytes.room();
            assertReceived(link.ours().stream().receiveFully(room), lastBytes, room);
        });
    }

    @Cases(BY_LISTENER)
    void U20_nativesCloseEndsAListenersConnection(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connectFully();
            link.theirs().close().assertOk();
            assertThat(session.awaitEnd(link.ours())).isEqualTo(Status.CONNECTION_RESET);
            session.connectFully();
        });
    }

    @Cases(BY_ADDRESS)
    void U20_nativeStillReceivesAfterClosingByAddress(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connectFully();
            link.theirs().close().assertOk();
            session.deliver(link.ours(), Payload.of(100), TAG);
            link.ours().close().await(PATIENCE);
        });
    }

    @Cases(IN_PEER_MODE)
    void bothSidesCloseAtOnce(Setup setup) {
        Session.run(setup, session -> {
            for (int round = 0; round < 10; round++) {
                Link link = session.connectFully();
                Answer theirs = link.theirs().close();
                assertThat(outcome(link.ours().close())).isIn(Status.OK, Status.CONNECTION_RESET);
                assertThat(theirs.status()).isIn(Status.OK, Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
            }
        });
    }

    @Cases(IN_PEER_MODE)
    void U21_weftsAbortCancelsItsRequestsAndFailsThePeer(Setup setup) {
        Session.run(setup, session -> {
            Link bystander = session.connectFully();
            Link link = session.connectFully();
            Request unmatched = link.ours().send(Payload.of(LARGE).bytes(), TAG);
            session.peer.awaitMessage(TAG);
            link.ours().abort();
            assertThat(outcome(unmatched)).isEqualTo(Status.CANCELLED);
            assertLost(link.theirs());
            session.assertPaired(bystander);
        });
    }

    @Cases(IN_PEER_MODE)
    void U21_nativesForcedCloseFailsWeftsRequests(Setup setup) {
        Session.run(setup, session -> {
            Link bystander = session.connectFully();
            Link link = session.connectFully();
            assertEverythingFails(session, link, () -> link.theirs().abort().assertOk());
            session.assertPaired(bystander);
        });
    }

    @Cases(ALL)
    void U22_aKilledPeerFailsWeftsRequests(Setup setup) {
        Session.run(setup, session -> assertEverythingFails(session, session.connectFully(), session.peer::kill));
    }

    @Cases(IN_PEER_MODE)
    void U22_nativeNoticesThatWeftsWorkerHasClosed(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connectFully();
            Answer failure = session.peer.start("failure", link.theirs().number());
            session.worker.close();
            assertThat(failure.awaitWithoutProgress().status()).isIn(Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
        });
    }

    private static void assertEverythingFails(Session session, Link link, Runnable blow) {
        List<Status> failures = new ArrayList<>();
        link.ours().onDisconnect(failures::add);
        List<Request> requests = List.of(
                link.ours().sendSync(Payload.of(8).bytes(), TAG),
                link.ours().send(Payload.of(LARGE).bytes(), TAG + 1),
                link.ours().stream().receive(Payload.of(8).room()));
        session.peer.awaitMessage(TAG + 1);
        blow.run();
        for (Request request : requests) {
            assertThat(outcome(request)).isEqualTo(Status.CONNECTION_RESET);
        }
        assertThat(outcome(link.ours().send(Payload.of(8).bytes(), TAG))).isEqualTo(Status.CONNECTION_RESET);
        session.await("the failure handler", () -> !failures.isEmpty());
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
