package dev.weft.internal.transport.verbs;

import static dev.weft.internal.transport.verbs.TwoHosts.assertSame;
import static dev.weft.internal.transport.verbs.TwoHosts.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.internal.config.CapturedLog;
import dev.weft.internal.io.rdma.DeviceEvent;
import dev.weft.internal.io.rdma.MemoryRegion;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.verbs.TwoHosts.Pair;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.worker.DefaultContext;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;

/** What real adapters and fabrics do that software RoCE does not. */
class AdapterTest {
    private static final Config SHORT_PROBES = TwoHosts.SETTINGS.with("WEFT_RDMA_PROBE_TIMEOUT", "500ms");

    private SimulatedRdma network = new SimulatedRdma();
    private TwoHosts hosts;

    private Pair connect(Config settings) {
        Function<Config, Context> host = config -> DefaultContext.open(config, network.newHost(config));
        hosts = new TwoHosts(host, host, settings.with("UCX_NET_DEVICES", "lo"));
        return hosts.connect(false);
    }

    @AfterEach
    void close() {
        hosts.close();
        assertThat(network.faults()).isEmpty();
    }

    @ParameterizedTest
    @FieldSource("dev.weft.internal.transport.verbs.Adapter#USABLE")
    void everyKindOfOperationWorks(Adapter adapter) {
        network = new SimulatedRdma(adapter);
        Pair pair = connect(TwoHosts.SETTINGS.with("UCX_ATOMIC_MODE", "device"));
        assertThat(pair.near().lanes()).containsExactly("rc_verbs");
        hosts.assertCarries(pair);
        Region target = hosts.farContext.allocate(20_008, Access.ALL);
        RemoteRegion remote = pair.near().remoteRegion(target.key());
        hosts.succeed(
                remote.put(pattern(1, 20_000), 8),
                remote.fetch(Atomic.ADD_64, 0, 5),
                pair.near().flush());
        assertSame(target.memory().asSlice(8), pattern(1, 20_000));
        assertThat(target.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(5);

        target.close();
        // A short send is unsignalled where the device allows that.
        pair.near().send(pattern(1, 8), 9);
        for (int count = 0; count < 2; count++) {
            assertThat(hosts.outcome(remote.get(pattern(1, 8), 0))).isEqualTo(Status.REGION_CLOSED);
        }
        hosts.assertCarries(pair);
    }

    @ParameterizedTest
    @EnumSource(names = {"MLX5_ROCE", "IRDMA"})
    void abortsLoseNoReceiveBuffer(Adapter adapter) {
        network = new SimulatedRdma(adapter);
        Pair bystander = connect(TwoHosts.SETTINGS.with("WEFT_RDMA_RECEIVE_BUFFERS", "128"));
        for (int count = 0; count < 200; count++) {
            Pair pair = hosts.connect(false);
            assertThat(pair.near().lanes()).containsExactly("rc_verbs");
            pair.near().abort();
            pair.far().abort();
            hosts.until(
                    () -> network.pairs.stream().filter(each -> !each.closed).count() == 2);
        }
        assertThat(network.lostBuffers).isZero();
        hosts.assertCarries(bystander);
    }

    @Test
    void withoutASharedQueueTheLanesBeyondTheBuffersUseTcp() {
        network = new SimulatedRdma(Adapter.IRDMA);
        connect(TwoHosts.SETTINGS.with("WEFT_RDMA_RECEIVE_BUFFERS", "64"));
        Endpoint second = hosts.connect(false).near();
        assertThat(second.lanes()).containsExactly("tcp");
        assertThat(second.rejectedLanes().toString()).contains("WEFT_RDMA_RECEIVE_BUFFERS");
    }

    @Test
    void severalBusyPeersGetAWindowOfBuffersEach() {
        List<Pair> pairs = List.of(connect(TwoHosts.SETTINGS), hosts.connect(false), hosts.connect(false));
        long step = (long) ReceivePool.STEP * VerbsLane.MESSAGE_LIMIT;
        long before = network.pinned;
        for (int round = 0; round < 6; round++) {
            List<Request> receives = new ArrayList<>();
            for (int count = 0; count < 1500; count++) {

                pairs.get(count % 3).near().send(pattern(1, 1), 1);
                hosts.near.progress();
                receives.add(hosts.far.receive(pattern(2, 1), 1));
            }
            hosts.succeed(receives.toArray(Request[]::new));
        }
        assertThat(network.pinned - before).isBetween(step, 2 * step);
    }

    @ParameterizedTest
    @CsvSource({"PORT_DOWN, has gone down, rc_verbs", "DEVICE_FAILED, has failed, tcp"})
    void aFailureEndsTheLanesAtOnceAndLeadsToTcp(DeviceEvent.Kind kind, String reason, String afterwards) {
        Pair pair = connect(TwoHosts.SETTINGS);
        network.block(true);
        Request send = pair.near().sendSync(pattern(1, 8), 1);
        network.linksAreUp = false;
        network.raise(kind, 1);
        hosts.farRuns = false;
        assertThat(hosts.outcome(send).detail()).contains("simulated:1 " + reason);
        hosts.farRuns = true;
        assertThat(isOfferedToNativePeers(hosts.near)).isFalse();
        assertThat(hosts.connect(true).near().lanes()).containsExactly("tcp");

        network.block(false);
        network.linksAreUp = true;
        assertThat(hosts.connect(true).near().lanes()).containsExactly(afterwards);
    }

    @Test
    void anUnreadEventOfALinkThatIsBackEndsNoNewLane() {
        Pair old = connect(TwoHosts.SETTINGS);
        network.raise(DeviceEvent.Kind.PORT_DOWN, 1);
        Endpoint fresh = hosts.near.connect(hosts.far.address());
        hosts.succeed(fresh.flush());
        assertThat(fresh.lanes()).containsExactly("rc_verbs");
        assertThat(old.near().status()).isEqualTo(Status.UNREACHABLE);
    }

    @Test
    void aDeviceThatIsAtomicTowardsTheProcessorDoesAtomicsUnasked() {
        network = new SimulatedRdma(Adapter.BROADCOM);
        Pair pair = connect(TwoHosts.SETTINGS);
        Region target = hosts.farContext.allocate(8, Access.ATOMIC);
        hosts.farRuns = false;
        hosts.succeed(pair.near().remoteRegion(target.key()).fetch(Atomic.ADD_64, 0, 5));
        assertThat(target.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(5);
    }

    @Test
    void aWorkerThatCannotPinItsBuffersOffersNativePeersNoPort() {
        network.pinLimit = 16 << 20;
        connect(TwoHosts.SETTINGS);
        try (CapturedLog log = new CapturedLog()) {
            assertThat(isOfferedToNativePeers(hosts.near)).isTrue();
            assertThat(isOfferedToNativePeers(hosts.nearContext.newWorker())).isFalse();
            assertThat(log.messages()).singleElement().asString().contains("cannot pin");
        }
    }

    private static boolean isOfferedToNativePeers(Worker worker) {
        return AddressFormat.parseWorker(worker.address().toBytes()).entries().stream()
                .anyMatch(entry -> entry.address().checksum() == TransportAddress.checksum("rc_verbs"));
    }

    @Test
    void aPathWhoseProbeHasFailedIsNotProbedByTheNextEndpoint() {
        network.frozenNanos = 0L;
        network.block(true);
        assertThat(connect(SHORT_PROBES).near().lanes()).containsExactly("tcp");
        int probed = network.pairs.size();
        Endpoint next = hosts.connect(false).near();
        assertThat(next.rejectedLanes().toString()).contains("as a recent probe showed");
        assertThat(network.pairs).hasSize(probed);

        network.block(false);
        network.frozenNanos = TimeUnit.SECONDS.toNanos(2);
        assertThat(hosts.connect(false).near().lanes()).containsExactly("rc_verbs");
    }

    @Test
    void aHostWithMorePortsThanAListenersReplyCanNameStillAccepts() {
        network.ports = 60;
        try (CapturedLog log = new CapturedLog()) {
            connect(TwoHosts.SETTINGS);
            assertThat(hosts.connect(true).near().lanes()).containsExactly("rc_verbs");
            assertThat(log.messages()).anyMatch(message -> message.contains("more ports than an address can name"));
        }
    }

    @Test
    void theSecondPortOfASubnetIsUsedIfTheFirstReachesNothing() {
        network = new SimulatedRdma(Adapter.MLX5_INFINIBAND);
        network.ports = 2;
        network.brokenPort = 1;
        Pair pair = connect(SHORT_PROBES);
        assertThat(pair.near().lanes()).containsExactly("rc_verbs");
        hosts.assertCarries(pair);
    }

    @ParameterizedTest
    @CsvSource({"auto, true, true", "auto, false, false", "try, false, true", "yes, false, true", "no, true, false"})
    void orderingIsRelaxedOnlyWherePeersCannotWrite(String setting, boolean preferred, boolean relaxed) {
        network.prefersRelaxedOrdering = preferred;
        connect(TwoHosts.SETTINGS.with("UCX_IB_PCI_RELAXED_ORDERING", setting));
        assertThat(isNewestRegionRelaxed()).isEqualTo(relaxed);
        hosts.farContext.allocate(8, Access.READ);
        assertThat(isNewestRegionRelaxed()).isEqualTo(relaxed);
        hosts.farContext.allocate(8, Access.WRITE);
        assertThat(isNewestRegionRelaxed()).isFalse();
    }

    private boolean isNewestRegionRelaxed() {
        return (network.regions.getLast().access & MemoryRegion.ACCESS_RELAXED_ORDERING) != 0;
    }
}
