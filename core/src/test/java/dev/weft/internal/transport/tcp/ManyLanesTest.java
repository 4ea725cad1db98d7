package dev.weft.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.TransportDriver;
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
            PeerAddress peer = server.driver.asPeer();
            long heapBefore = heapInUse();
            List<LaneProbe> connected = new ArrayList<>();
            for (int index = 0; index < COUNT; index++) {
                connected.add(client.driver.connect(peer));
                client.driver.progress();
                server.driver.progress();
            }
            for (LaneProbe near : connected) {
                TransportDriver.await(() -> near.offer(2, new byte[8]), client.driver, server.driver);
            }
            assertThat(server.driver.accepted).hasSize(COUNT);
            for (LaneProbe far : server.driver.accepted) {
                TransportDriver.await(
                        () -> !far.frames.isEmpty() && far.offer(3, new byte[8]), client.driver, server.driver);
            }
            for (LaneProbe near : connected) {
                TransportDriver.await(() -> !near.frames.isEmpty(), client.driver, server.driver);
            }
            server.driver.settle();
            client.driver.settle();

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
