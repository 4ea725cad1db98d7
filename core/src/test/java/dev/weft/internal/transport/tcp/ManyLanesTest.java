package dev.weft.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Station;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** It needs more than 10,000 descriptors. */
@Tag("extended")
class ManyLanesTest {
    private static final int COUNT = 5_000;

    @Test
    void oneWorkerServesFiveThousandLanesThatHoldLittleWhileIdle() {
        try (TcpFixture server = new TcpFixture();
                TcpFixture client = new TcpFixture()) {
            PeerAddress peer = server.station.asPeer();
            long heapBefore = heapInUse();
            List<LaneProbe> connected = new ArrayList<>();
            for (int index = 0; index < COUNT; index++) {
                connected.add(client.station.connect(peer));
                client.station.progress();
                server.station.progress();
            }
            for (LaneProbe near : connected) {
                Station.await(() -> near.offer(2, new byte[8]), client.station, server.station);
            }
            assertThat(server.station.accepted).hasSize(COUNT);
            for (LaneProbe far : server.station.accepted) {
                Station.await(() -> !far.frames.isEmpty() && far.offer(3, new byte[8]), client.station, server.station);
            }
            for (LaneProbe near : connected) {
                Station.await(() -> !near.frames.isEmpty(), client.station, server.station);
            }
            server.station.settle();
            client.station.settle();

            assertThat(server.stack().pool.pooledInUse() + client.stack().pool.pooledInUse())
                    .isZero();
            assertThat((heapInUse() - heapBefore) / (2 * COUNT)).isLessThan(4096);
        }
    }

    private static long heapInUse() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
