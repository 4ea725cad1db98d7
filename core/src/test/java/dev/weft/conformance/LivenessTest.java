package dev.weft.conformance;

import static dev.weft.testing.Payloads.blank;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Request;
import dev.weft.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A peer that makes no progress fails an endpoint that has asked for that, and no other does. */
class LivenessTest extends ConnectedRig {
    @Conformance(apart = true)
    void heartbeatsKeepAnIdlePeerAliveUntilItStops() {
        Endpoint watching = connect(
                        sender, receiver, EndpointOptions.DEFAULT.withLivenessTimeout(Duration.ofMillis(40)))
                .server();
        Request receive = watching.receive(blank(8), TAG);
        long start = System.nanoTime();
        until(() -> System.nanoTime() - start > 100_000_000);
        assertThat(watching.status()).isEqualTo(Status.OK);

        pause(sender);

        assertThat(expect(receive, Status.PEER_TIMED_OUT).status().detail()).contains("liveness timeout of 40 ms");
        assertThat(back.status()).isEqualTo(Status.OK);
    }

    @Conformance(apart = true, settings = "WEFT_LIVENESS_TIMEOUT=200ms", only = "memory")
    void aWorkersOwnPauseIsNotBlamedOnItsPeer() {
        LockSupport.parkNanos(400_000_000);

        assertCarries(out, receiver);
        assertThat(List.of(out.status(), back.status())).containsOnly(Status.OK);
    }
}
