package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.BY_LISTENER;
import static dev.weft.interop.Cases.Group.EACH_MODE;
import static dev.weft.interop.Session.outcome;
import static dev.weft.interop.peer.Answer.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ActiveOptions;
import dev.weft.ConnectionRequest;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.WorkerAddress;
import dev.weft.interop.Session.Link;
import dev.weft.interop.peer.NativeEndpoint;
import dev.weft.interop.peer.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

class ConnectTest {
    @Cases(ALL)
    void E1_severalEndpointsPairInOrder(Setup setup) {
        Session.run(setup, session -> {
            List<Link> links = Stream.generate(session::connect).limit(8).toList();
            for (Link link : links.reversed()) {
                session.assertPaired(link);
                link.ours().flush().await(PATIENCE);
                link.theirs().flush().assertOk();
                assertThat(link.ours().lanes()).containsExactly("tcp");
                assertThat(link.ours().remoteAddress().isPresent())
                        .isEqualTo(setup.way().byListener());
            }
        });
    }

    /** The side with the lower port dials the data socket, whichever is the client. */
    @Cases(BY_LISTENER)
    void eitherSideDialsTheDataSocket(Setup setup) {
        List<String> ranges = List.of("10000-10999", "20000-20999");
        for (List<String> order : List.of(ranges, ranges.reversed())) {
            Session.run(
                    setup.withWeft("UCX_TCP_PORT_RANGE", order.getFirst())
                            .withNative("UCX_TCP_PORT_RANGE", order.getLast()),
                    Session::connectFully);
        }
    }

    @Cases(EACH_MODE)
    void weftSeesWhoCallsAndRejects(Setup setup) {
        Session.run(setup, session -> {
            NativeEndpoint theirs = session.peer.connect(session.ourListener(), setup.peerMode());
            ConnectionRequest request = session.nextCaller();
            assertThat(request.clientId()).isEqualTo(session.peer.pid());
            assertThat(request.remoteAddress().getAddress().isLoopbackAddress()).isTrue();
            request.reject();
            assertThat(theirs.awaitFailure()).isEqualTo(Status.REJECTED);
            session.connectFully();
        });
    }

    @Cases(EACH_MODE)
    void nativeRejects(Setup setup) {
        Session.run(setup, session -> {
            Endpoint ours = session.worker.connect(session.theirListener(), setup.options());
            Request sent = ours.send(Payload.of(8).bytes(), 1);
            session.peer.start("reject").assertOk();
            assertThat(outcome(sent)).isEqualTo(Status.REJECTED);
            assertThat(ours.status()).isEqualTo(Status.REJECTED);
        });
    }

    @Cases(EACH_MODE)
    void U23_aNativeServerInTheOtherErrorModeFailsTheEndpoint(Setup setup) {
        Session.run(setup, session -> {
            session.tolerate("error handling|asymmetric");
            Endpoint ours = session.worker.connect(session.theirListener(), setup.options());
            session.peer.start("accept", !setup.peerMode());
            assertThat(session.awaitEnd(ours))
                    .isIn(Status.CONNECTION_RESET, Status.REJECTED, Status.CONNECTION_REFUSED);
        });
    }

    /** Which side answers depends on the workers' random uuids, so several pairs are tried. */
    @Cases(EACH_MODE)
    void E4_crossedConnectsMakeOneConnection(Setup setup) {
        for (int pair = 0; pair < 5; pair++) {
            Session.run(setup, session -> {
                WorkerAddress theirAddress = session.peer.address();
                List<Link> links = new ArrayList<>();
                Payload greeting = Payload.of(8);
                // Weft makes no progress in this loop, so each side asks before it has heard the other.
                for (int i = 0; i < 3; i++) {
                    NativeEndpoint theirs = session.peer.connect(session.worker.address(), setup.peerMode());
                    theirs.sendSync(greeting, 1);
                    Endpoint ours = session.worker.connect(theirAddress, setup.options());
                    ours.sendSync(greeting.bytes(), 1);
                    links.add(new Link(ours, theirs));
                }
                for (Link link : links) {
                    session.receive(greeting, 1);
                    session.peer.receive(greeting, 1).assertGot(greeting);
                    session.assertPaired(link);
                }
            });
        }
    }

    @Cases(EACH_MODE)
    void E2_weftServesAHiddenEndpointAndAdoptsItLater(Setup setup) {
        Session.run(setup, session -> {
            NativeEndpoint theirs = session.peer.connect(session.worker.address(), setup.peerMode());
            for (long size : Sizes.FEW) {
                session.deliver(theirs, Payload.of(size), 1);
            }
            Endpoint hidden = ActiveMessageTest.toWeft(session, theirs, 4, Payload.of(9), ActiveOptions.REPLY);
            session.deliver(hidden, Payload.of(600_000), 1);
            session.assertPaired(new Link(session.worker.connect(session.peer.address(), setup.options()), theirs));
        });
    }

    @Cases(EACH_MODE)
    void E2_nativeServesAHiddenEndpointAndAdoptsItLater(Setup setup) {
        Session.run(setup, session -> {
            Endpoint ours = session.worker.connect(session.peer.address(), setup.options());
            for (long size : Sizes.FEW) {
                session.deliver(ours, Payload.of(size), 1);
            }
            NativeEndpoint hidden = ActiveMessageTest.toNative(session, ours, 4, Payload.of(9), ActiveOptions.REPLY);
            session.deliver(hidden, Payload.of(600_000), 1);
            session.assertPaired(new Link(ours, session.peer.connect(session.worker.address(), setup.peerMode())));
        });
    }
}
