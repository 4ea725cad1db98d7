package dev.weft.interop;

import static dev.weft.interop.Cases.Group.IN_PEER_MODE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.NativeEndpoint;
import dev.weft.interop.peer.Payload;
import java.time.Duration;

class KeepaliveTest {
    private static final Duration MANY_INTERVALS = Duration.ofMillis(400);

    /** Native probes an endpoint in one way while it does not know the other end's id, and in another afterwards. */
    @Cases(IN_PEER_MODE)
    void U23_anIdleConnectionOutlivesManyProbes(Setup setup) {
        Fixture.run(setup.withNative("UCX_KEEPALIVE_INTERVAL", "5ms"), fixture -> {
            EndpointPair pair = fixture.connectFully();
            NativeEndpoint anonymous = fixture.peer.connect(fixture.worker.address(), true);
            fixture.deliver(anonymous, Payload.of(8), 1);

            assertThat(fixture.worker.await(() -> !pair.ours().status().isOk(), MANY_INTERVALS))
                    .isFalse();
            assertThat(pair.theirs().health()).isEqualTo(Status.OK);
            assertThat(anonymous.health()).isEqualTo(Status.OK);
            fixture.assertPaired(pair);
            fixture.deliver(anonymous, Payload.of(8), 1);
        });
    }

    @Cases(IN_PEER_MODE)
    void U23_nativeLearnsThatAnIdleEndpointIsGone(Setup setup) {
        Fixture.run(setup.withNative("UCX_KEEPALIVE_INTERVAL", "5ms"), fixture -> {
            EndpointPair bystander = fixture.connectFully();
            EndpointPair pair = fixture.connectFully();
            pair.ours().abort();
            assertThat(pair.theirs().awaitFailure()).isIn(Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
            fixture.assertPaired(bystander);
        });
    }
}
