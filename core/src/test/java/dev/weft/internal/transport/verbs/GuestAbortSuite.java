package dev.weft.internal.transport.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.transport.Fabrics;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.TransportDriver;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Stops queue pairs of the kernel's device while messages arrive on them. */
class GuestAbortSuite {
    private static final int BUFFERS = 64;
    private static final int ABORTS = Integer.getInteger("weft.aborts", 200);

    @Test
    void abortsLoseNoReceiveBuffer() {
        try (TransportDriver sender = newStation();
                TransportDriver receiver = newStation()) {
            byte[] message = LaneProbe.pattern(1, 8000);
            for (int count = 0; count < ABORTS; count++) {
                LaneProbe.Pair pair = sender.connect(receiver);
                TransportDriver.await(() -> pair.near().offer(2, message), sender, receiver);
                ((PairedLane) pair.far().lane).end(Status.CANCELLED);
                TransportDriver.await(() -> pair.near().end != null && pair.far().end != null, sender, receiver);
            }
            LaneProbe.Pair pair = sender.connect(receiver);
            Set<Long> filled = new HashSet<>();
            pair.far().verdict = () -> {
                filled.add(pair.far().lastBody);
                return LaneEvents.CONSUMED;
            };
            for (int count = 0; count < 4 * BUFFERS; count++) {
                TransportDriver.await(() -> pair.near().offer(2, new byte[1]), sender, receiver);
            }
            TransportDriver.await(() -> pair.far().frames.size() == 4 * BUFFERS, sender, receiver);
            assertThat(filled).hasSize(BUFFERS);
        }
    }

    private static TransportDriver newStation() {
        return new TransportDriver(
                Fabrics.only(
                        VerbsTransport.NAME, "UCX_NET_DEVICES", "rxe0:1", "WEFT_RDMA_RECEIVE_BUFFERS", "" + BUFFERS),
                VerbsTransport.NAME);
    }
}
