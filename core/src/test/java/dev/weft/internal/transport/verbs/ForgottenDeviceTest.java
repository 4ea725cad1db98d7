package dev.weft.internal.transport.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.internal.transport.TransportDriver;
import dev.weft.internal.worker.DefaultContext;
import java.lang.ref.Reference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ForgottenDeviceTest {
    private final SimulatedRdma network = new SimulatedRdma();

    @Test
    void anUnreachableContextGivesBackItsQueuePairsPinnedMemoryAndDevice() {
        use();
        TransportDriver.await(() -> {
            System.gc();
            LockSupport.parkNanos(10_000_000);
            return network.faults().isEmpty();
        });
    }

    private void use() {
        Config config = Config.defaults().with("UCX_TLS", "rc_verbs");
        Context context = DefaultContext.open(config, network.newHost(config));
        context.allocate(4096, Access.ALL);
        Worker near = context.newWorker();
        Worker far = context.newWorker();
        Request flush = near.connect(far.address()).flush();
        TransportDriver.await(() -> near.progress() + far.progress() == 0 && flush.isDone());
        assertThat(flush.status().isOk()).isTrue();
        try {
            assertThat(network.faults()).isNotEmpty();
        } finally {
            Reference.reachabilityFence(context);
        }
    }
}
