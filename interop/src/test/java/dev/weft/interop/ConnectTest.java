package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.BY_LISTENER;
import static dev.weft.interop.Cases.Group.EACH_MODE;
import static dev.weft.interop.Fixture.outcome;
import static dev.weft.interop.peer.Answer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ActiveOptions;
import dev.weft.ConnectionRequest;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.WorkerAddress;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.NativeEndpoint;
import dev.weft.interop.peer.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

class ConnectTest {
    @Cases(ALL)
    void E1_severalEndpointsPairInOrder(Setup setup) {
        Fixture.run(setup, fixture -> {
            List<EndpointPair> pairs =
                    Stream.generate(fixture::connect).limit(8).toList();
            for (EndpointPair pair : pairs.reversed()) {
                fixture.assertPaired(pair);
                pair.ours().flush().await(TIMEOUT);
                pair.theirs().flush().assertOk();
                assertThat(pair.ours().lanes()).containsExactly("tcp");
                assertThat(pair.ours().remoteAddress().isPresent())
                        .isEqualTo(setup.way().byListener());
            }
        });
    }

    /** The side with the lower port connects the data socket, whichever is the client. */
    @Cases(BY_LISTENER)
    void eitherSideConnectsTheDataSocket(Setup setup) {
        List<String> ranges = List.of("10000-10999", "20000-20999");
        for (List<String> order : List.of(ranges, ranges.reversed())) {
            Fixture.run(
                    setup.withWeft("UCX_TCP_PORT_RANGE", order.getFirst())
                            .withNative("UCX_TCP_PORT_RANGE", order.getLast()),
                    Fixture::connectFully);
        }
    }

    @Cases(EACH_MODE)
    void weftSeesTheClientAndRejects(Setup setup) {
        Fixture.run(setup, fixture -> {
            NativeEndpoint theirs = fixture.peer.connect(fixture.ourListener(), setup.peerMode());
            ConnectionRequest request = fixture.nextConnectionRequest();
            assertThat(request.clientId()).isEqualTo(fixture.peer.pid());
            assertThat(request.remoteAddress().getAddress()).isEqualTo(Fixture.Network.LOOPBACK.theirHost());
            request.reject();
            assertThat(theirs.awaitFailure()).isEqualTo(Status.REJECTED);
            fixture.connectFully();
        });
    }

    @Cases(EACH_MODE)
    void nativeRejects(Setup setup) {
        Fixture.run(setup, fixture -> {
            Endpoint ours = fixture.worker.connect(fixture.theirListener(), setup.options());
            Request sent = ours.send(Payload.of(8).bytes(), 1);
            fixture.peer.start("reject").assertOk();
            assertThat(outcome(sent)).isEqualTo(Status.REJECTED);
            assertThat(ours.status()).isEqualTo(Status.REJECTED);
        });
    }

    @Cases(EACH_MODE)
    void U23_aNativeServerInTheOtherErrorModeFailsTheEndpoint(Setup setup) {
        Fixture.run(setup, fixture -> {
            fixture.tolerate("error handling|asymmetric");
            Endpoint ours = fixture.worker.connect(fixture.theirListener(), setup.options());
            fixture.peer.start("accept", !setup.peerMode());
            assertThat(fixture.awaitEnd(ours))
                    .isIn(Status.CONNECTION_RESET, Status.REJECTED, Status.CONNECTION_REFUSED);
        });
    }

    /** Which side answers depends on the workers' random uuids, so several pairs are tried. */
    @Cases(EACH_MODE)
    void E4_crossedConnectsMakeOneConnection(Setup setup) {
        for (int attempt = 0; attempt < 5; attempt++) {
            Fixture.run(setup, fixture -> {
                WorkerAddress theirAddress = fixture.peer.address();
                List<EndpointPair> pairs = new ArrayList<>();
                Payload first = Payload.of(8);
                // Weft makes no progress in this loop, so each side asks before it has heard the other.
                for (int i = 0; i < 3; i++) {
                    NativeEndpoint theirs = fixture.peer.connect(fixture.worker.address(), setup.peerMode());
                    theirs.sendSync(first, 1);
                    Endpoint ours = fixture.worker.connect(theirAddress, setup.options());
                    ours.sendSync(first.bytes(), 1);
                    pairs.add(new EndpointPair(ours, theirs));
                }
                for (EndpointPair pair : pairs) {
                    fixture.receive(first, 1);
                    fixture.peer.receive(first, 1).assertGot(first);
                    fixture.assertPaired(pair);
                }
            });
        }
    }

    @Cases(EACH_MODE)
    void E2_weftServesAHiddenEndpointAndAdoptsItLater(Setup setup) {
        Fixture.run(setup, fixture -> {
            NativeEndpoint theirs = fixture.peer.connect(fixture.worker.address(), setup.peerMode());
            for (long size : Sizes.FEW) {
                fixture.deliver(theirs, Payload.of(size), 1);
            }
            Endpoint hidden = ActiveMessageTest.toWeft(fixture, theirs, 4, Payload.of(9), ActiveOptions.REPLY);
            fixture.deliver(hidden, Payload.of(600_000), 1);
            fixture.assertPaired(
                    new EndpointPair(fixture.worker.connect(fixture.peer.address(), setup.options()), theirs));
        });
    }

    @Cases(EACH_MODE)
    void E2_nativeServesAHiddenEndpointAndAdoptsItLater(Setup setup) {
        Fixture.run(setup, fixture -> {
            Endpoint ours = fixture.worker.connect(fixture.peer.address(), setup.options());
            for (long size : Sizes.FEW) {
                fixture.deliver(ours, Payload.of(size), 1);
            }
            NativeEndpoint hidden = ActiveMessageTest.toNative(fixture, ours, 4, Payload.of(9), ActiveOptions.REPLY);
            fixture.deliver(hidden, Payload.of(600_000), 1);
            fixture.assertPaired(
                    new EndpointPair(ours, fixture.peer.connect(fixture.worker.address(), setup.peerMode())));
        });
    }
}
