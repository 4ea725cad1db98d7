package dev.weft.interop;

import static dev.weft.interop.Cases.Group.IN_PEER_MODE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.interop.Session.Link;
import dev.weft.interop.peer.NativeEndpoint;
import dev.weft.interop.peer.Payload;
import java.time.Duration;

class KeepaliveTest {
    private static final Duration MANY_INTERVALS = Duration.ofMillis(400);

    /** Native probes an endpoint in one way while it does not know the other end's id, and in another afterwards. */
    @Cases(IN_PEER_MODE)
    void U23_anIdleConnectionOutlivesManyProbes(Setup setup) {
        Session.run(setup.withNative("UCX_KEEPALIVE_INTERVAL", "5ms"), session -> {
            Link link = session.connectFully();
            NativeEndpoint anonymous = session.peer.connect(session.worker.address(), true);
            session.deliver(anonymous, Payload.of(8), 1);

            assertThat(session.worker.await(() -> !link.ours().status().isOk(), MANY_INTERVALS))
                    .isFalse();
            assertThat(link.theirs().health()).isEqualTo(Status.OK);
            assertThat(anonymous.health()).isEqualTo(Status.OK);
            session.assertPaired(link);
            session.deliver(anonymous, Payload.of(8), 1);
        });
    }

    @Cases(IN_PEER_MODE)
    void U23_nativeLearnsThatAnIdleEndpointIsGone(Setup setup) {
        Session.run(setup.withNative("UCX_KEEPALIVE_INTERVAL", "5ms"), session -> {
            Link bystander = session.connectFully();
            Link link = session.connectFully();
            link.ours().abort();
            assertThat(link.theirs().awaitFailure()).isIn(Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
            session.assertPaired(bystander);
        });
    }
}
