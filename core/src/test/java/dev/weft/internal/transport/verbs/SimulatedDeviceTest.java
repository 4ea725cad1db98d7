package dev.weft.internal.transport.verbs;

import static dev.weft.internal.transport.verbs.TwoHosts.assertSame;
import static dev.weft.internal.transport.verbs.TwoHosts.filled;
import static dev.weft.internal.transport.verbs.TwoHosts.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.internal.config.CapturedLog;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.transport.verbs.TwoHosts.Pair;
import dev.weft.internal.worker.DefaultContext;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Adds the tests that count the device's requests or inject its faults. */
@Tag("extended")
class SimulatedDeviceTest extends DeviceConformance {
    private final SimulatedRdma network = new SimulatedRdma();

    @Override
    TwoHosts open(Config settings) {
        Function<Config, Context> host = config -> DefaultContext.open(config, network.newHost(config));
        return new TwoHosts(host, host, settings.with("UCX_NET_DEVICES", "lo"));
    }

    @Override
    void block(boolean blocked) {
        network.block(blocked);
    }

    @AfterEach
    @Override
    void closeHosts() {
        super.closeHosts();
        assertThat(network.faults()).isEmpty();
    }

    @Test
    void aMessageBetweenRegionsIsOneRead() {
        Pair pair = connect();
        MemorySegment source = filled(hosts.nearContext, 1, 4 << 20).memory();
        MemorySegment buffer = filled(hosts.farContext, 2, 4 << 20).memory();
        long sends = network.operations[WorkLayout.OPERATION_SEND];
        hosts.succeed(pair.near().send(source, 1), hosts.far.receive(buffer, 1));
        assertSame(buffer, source);
        assertThat(network.operations[WorkLayout.OPERATION_READ]).isOne();
        assertThat(network.operations[WorkLayout.OPERATION_SEND] - sends).isLessThan(5);
    }

    @Test
    void aMessageFromARegionThatPeersMayNotReadGoesInFrames() {
        Pair pair = connect();
        MemorySegment source = hosts.nearContext.allocate(LONG, Access.WRITE).memory();
        MemorySegment buffer = pattern(2, LONG);
        hosts.succeed(pair.near().send(source.copyFrom(pattern(1, LONG)), 1), hosts.far.receive(buffer, 1));
        assertSame(buffer, source);
        assertThat(network.operations[WorkLayout.OPERATION_READ]).isZero();
    }

    @Test
    void onlyMemoryThatWeftControlsOrThatIsUnsafeIsPinned() {
        connect();
        long buffers = network.pinned;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(1000);
            try (var _ = hosts.farContext.register(memory, Access.ALL)) {
                assertThat(network.pinned).isEqualTo(buffers);
            }
            try (var _ = hosts.farContext.registerUnsafe(memory, Access.ALL);
                    var _ = hosts.farContext.allocate(24, Access.READ)) {
                assertThat(network.pinned).isEqualTo(buffers + 1024);
            }
        }
        assertThat(network.pinned).isEqualTo(buffers);
    }

    @Test
    void pinnedMemoryDoesNotGrowWithThePeers() {
        connect();
        long forOne = network.pinned;
        for (int count = 0; count < 40; count++) {
            hosts.assertCarries(hosts.connect(false));
        }
        assertThat(network.pinned).isEqualTo(forOne);
    }

    @Test
    void aRegionThatCannotBePinnedIsServedByItsWorker() {
        Pair pair = connect();
        network.pinLimit = network.pinned;
        try (var _ = new CapturedLog()) {
            Region target = hosts.farContext.allocate(LONG, Access.ALL);
            hosts.succeed(
                    pair.near().remoteRegion(target.key()).put(pattern(1, LONG), 0),
                    pair.near().flush());
            assertSame(target.memory(), pattern(1, LONG));
        }
    }

    @Test
    void aPeerThatCannotPinItsBuffersSaysSoAndIsReachedByTcp() {
        hosts = open(TwoHosts.SETTINGS);
        network.pinLimit = 768L * VerbsLane.MESSAGE_LIMIT;
        // Under such a limit, a worker pins its buffers when it publishes its address.
        assertThat(hosts.near.address()).isNotNull();
        Endpoint endpoint = hosts.connect(false).near();
        assertThat(endpoint.lanes()).containsExactly("tcp");
        assertThat(endpoint.rejectedLanes().toString()).contains("the peer says: cannot pin");
    }

    @Test
    void b18_aRefusedPostFailsOnlyItsEndpoint() {
        Pair victim = connect();
        Pair bystander = hosts.connect(false);
        network.connectedPairs().getFirst().postsBeforeRefusal = 3;
        Request send = victim.near().send(pattern(1, LONG), 2);
        Request receive = hosts.far.receive(pattern(2, LONG), 2);
        assertThat(hosts.outcome(send)).isEqualTo(Status.IO_ERROR);
        assertThat(hosts.outcome(receive)).isEqualTo(Status.CONNECTION_RESET);
        hosts.assertCarries(bystander);
    }

    @Test
    void aRefusedKeyCostsOneQueuePairHoweverOftenItIsUsed() {
        Pair pair = connect();
        RemoteRegion remote = closedRegion(pair.near());
        for (int count = 0; count < 10; count++) {
            assertThat(hosts.outcome(remote.get(pattern(1, LONG), 0))).isEqualTo(Status.REGION_CLOSED);
        }
        assertThat(network.connectedPairs()).hasSize(4);
        assertThat(network.lostBuffers).isZero();
    }

    @Test
    void aNoticeIsNeverGivenWithoutItsBytesAtAnAddressThatIsRegisteredAgain() {
        Pair pair = connect();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(8);
            Region old = hosts.farContext.registerUnsafe(memory, Access.ALL);
            RemoteRegion remote = pair.near().remoteRegion(old.key());
            old.close();
            try (var _ = hosts.farContext.registerUnsafe(memory, Access.ALL)) {
                assertThat(hosts.outcome(remote.get(pattern(1, 8), 0))).isEqualTo(Status.REGION_CLOSED);
                remote.putWithData(pattern(1, 8), 0, 5);
                hosts.until(() -> hosts.far.remoteCompletions().size() == 1);
                assertSame(memory, pattern(1, 8));
            }
        }
    }

    @Test
    void aPutWhoseFateIsUnknownIsNotRepeated() {
        Pair pair = connect();
        Region target = filled(hosts.nearContext, 1, 8);
        RemoteRegion closed = closedRegion(pair.near());
        block(true);
        pair.far().remoteRegion(target.key()).put(pattern(2, 8), 0);
        Request flush = pair.far().flush();
        closed.put(pattern(1, 8), 0);
        hosts.near.progress();
        block(false);

        assertThat(hosts.outcome(flush).detail()).contains("whose fate is unknown");
        assertSame(target.memory(), pattern(1, 8));
    }

    @Test
    void anOwnerThatNeverReplacesItsQueuePairEndsTheEndpoint() {
        hosts = open(TwoHosts.SETTINGS.with("WEFT_CONNECT_TIMEOUT", "2s"));
        Pair pair = hosts.connect(false);
        hosts.farRuns = false;
        closedRegion(pair.near()).put(pattern(1, 8), 0);
        hosts.until(() -> pair.near().status().code() < 0);
        assertThat(pair.near().status()).isEqualTo(Status.REGION_CLOSED);
    }

    @Test
    void b19_aFlushAfterAFencedUnsignalledPutFinishes() {
        Pair pair = connect();
        Region target = hosts.farContext.allocate(16, Access.ALL);
        RemoteRegion remote = pair.near().remoteRegion(target.key());
        hosts.farRuns = false;
        long signalled = network.signalled;
        hosts.succeed(remote.put(pattern(1, 8), 0));
        pair.near().fence();
        hosts.succeed(remote.put(pattern(2, 8), 8));
        assertThat(network.signalled).isEqualTo(signalled);
        hosts.succeed(pair.near().flush());
        assertThat(network.signalled).isEqualTo(signalled + 1);
    }

    @Test
    void f4_aFlushWaitsForThePeersDevice() {
        Pair pair = connect();
        Region target = hosts.farContext.allocate(8, Access.ALL);
        block(true);
        hosts.succeed(pair.near().remoteRegion(target.key()).put(pattern(1, 8), 0));
        Request flush = pair.near().flush();
        hosts.until(() -> hosts.near.progress() == 0);
        assertThat(flush.isDone()).isFalse();
        block(false);
        hosts.succeed(flush);
        assertSame(target.memory(), pattern(1, 8));
    }
}
