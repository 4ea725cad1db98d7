package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.rdma.DeviceAddress;
import dev.weft.internal.io.rdma.RdmaDriver;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.PairedLaneFactory;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.outofband.OutOfBandConnector;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One worker's RDMA lanes, on all ports. */
final class VerbsTransport implements Transport, PairedLaneFactory {
    static final String NAME = "rc_verbs";

    private static final String DAMAGED = "the peer's device address is damaged";
    private static final int CHECKSUM = TransportAddress.checksum(NAME);
    private static final int TRAITS = TransportAddress.NATIVE | TransportAddress.PAIRED | TransportAddress.READABLE;

    /** A limit on pinned memory that has room for the buffers of some hundreds of workers. */
    private static final long AMPLE_BYTES = 2L << 30;

    private final Settings settings;
    private final RdmaDriver driver;
    private final List<UsablePort> usablePorts;
    private final FailedProbes failedProbes;
    private final EpollEventLoop loop;
    private final OutOfBandConnector outOfBand;

    /** The ports whose queues and buffers exist. */
    private final List<WorkerPort> ports = new ArrayList<>();

    VerbsTransport(
            Settings settings,
            RdmaDriver driver,
            List<UsablePort> usablePorts,
            FailedProbes failedProbes,
            EpollEventLoop loop,
            ConnectionManager connectionManager,
            Fabric.Host host) {
        this.settings = settings;
        this.driver = driver;
        this.usablePorts = usablePorts;
        this.failedProbes = failedProbes;
        this.loop = loop;
        outOfBand = new OutOfBandConnector(NAME, this, settings, connectionManager, loop, host);
    }

    static TransportAddress entry(UsablePort usablePort) {
        byte[] device = usablePort.port().address().toBytes();
        return new TransportAddress(
                CHECKSUM, device, new byte[0], usablePort.domain().index(), TRAITS);
    }

    /** Returns the address in a peer's entry, or throws if it is damaged. */
    static DeviceAddress device(TransportAddress peer) {
        DeviceAddress address = DeviceAddress.parse(peer.device());
        if (address == null) {
            throw new WeftException(Status.PROTOCOL_ERROR.withDetail(DAMAGED));
        }
        return address;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public List<TransportAddress> addresses() {
        return outOfBand.addresses();
    }

    @Override
    public List<Route> routes(PeerAddress peer) {
        return outOfBand.routes(peer);
    }

    @Override
    public PairedLaneFactory pairedLanes() {
        return this;
    }

    @Override
    public List<TransportAddress> entries() {
        return usablePorts.stream().map(VerbsTransport::entry).toList();
    }

    @Override
    public List<TransportAddress> dependableEntries() {
        return usablePorts.stream()
                .filter(this::isDependable)
                .map(VerbsTransport::entry)
                .toList();
    }

    /** Under a limit on pinned memory, which other workers share, only buffers that are pinned already are certain. */
    private boolean isDependable(UsablePort usablePort) {
        // Without a shared receive queue, the buffers may run out at any lane.
        if (!usablePort.port().hasSharedQueue() || whyOutOfOrder(usablePort) != null) {
            return false;
        }
        try {
            if (driver.lockedMemoryLimit() < AMPLE_BYTES) {
                open(usablePort);
            }
            return true;
        } catch (WeftException cannotPin) {
            settings.log()
                    .warnOnce(
                            "rc_verbs " + usablePort.port().name(),
                            "a worker does not offer " + usablePort.port().name() + " to native peers: "
                                    + cannotPin.status().detail());
            return false;
        }
    }

    private @Nullable String whyOutOfOrder(UsablePort usablePort) {
        WorkerPort open = find(usablePort);
        if (open != null && open.hasFailed()) {
            return "its device has failed";
        }
        return usablePort.isActive() ? null : "its link is down";
    }

    @Override
    public @Nullable InetAddress host(TransportAddress own) {
        return driver.hostOf(device(own));
    }

    @Override
    public @Nullable String whyUnreachable(TransportAddress peer) {
        try {
            DeviceAddress device = device(peer);
            RdmaPort own = choose(device, ANY_DEVICE).port();
            return failedProbes.isAvoided(own, device)
                    ? own.name() + " does not reach the peer's device, as a recent probe showed"
                    : null;
        } catch (WeftException unreachable) {
            return unreachable.status().detail();
        }
    }

    @Override
    public PairedLane pair(TransportAddress peer, byte[] ownDevice) {
        return open(choose(device(peer), ownDevice)).openLane();
    }

    private @Nullable WorkerPort find(UsablePort usablePort) {
        for (WorkerPort port : ports) {
            if (port.usablePort == usablePort) {
                return port;
            }
        }
        return null;
    }

    private WorkerPort open(UsablePort usablePort) {
        WorkerPort port = find(usablePort);
        if (port == null) {

            port = new WorkerPort(settings, usablePort, failedProbes, loop);
            ports.add(port);
        }
        return port;
    }

    /** Takes the port that the peer names, or else the nearest; and among equals, one whose probes have not failed. */
    private UsablePort choose(DeviceAddress peer, byte[] ownDevice) {
        DeviceAddress named = DeviceAddress.parse(ownDevice);
        List<UsablePort> candidates = new ArrayList<>();
        List<String> reasons = new ArrayList<>();
        for (UsablePort usablePort : usablePorts) {
            RdmaPort own = usablePort.port();
            if (named != null && !named.equals(own.address())) {
                continue;
            }
            String reason = own.address().whyUnreachable(peer);
            if (reason == null && own.attributes().requiresGlobal() && peer.guid() == 0) {
                reason = "it needs a global route header; give native UCX UCX_IB_IS_GLOBAL=y";
            }
            reason = reason != null ? reason : whyOutOfOrder(usablePort);
            if (reason == null) {
                candidates.add(usablePort);
            } else {
                reasons.add(own.name() + ": " + reason);
            }
        }
        return candidates.stream()
                .min(Comparator.<UsablePort>comparingInt(
                                each -> -each.port().address().commonPrefixLength(peer))
                        .thenComparing(each -> failedProbes.isAvoided(each.port(), peer))
                        .thenComparingInt(each -> failedProbes.countFrom(each.port())))
                .orElseThrow(() -> new WeftException(Status.UNREACHABLE.withDetail(
                        reasons.isEmpty() ? "it has no such port" : String.join(", ", reasons))));
    }

    @Override
    public int progress() {
        int work = 0;
        for (int index = 0; index < ports.size(); index++) {
            work += ports.get(index).progress();
        }
        return work;
    }

    @Override
    public int drain() {
        int work = 0;
        for (int index = 0; index < ports.size(); index++) {
            work += ports.get(index).sends.endBurst();
        }
        return work;
    }

    @Override
    public boolean arm() {
        boolean idle = true;
        for (int index = 0; index < ports.size(); index++) {
            idle &= ports.get(index).arm();
        }
        return idle;
    }

    @Override
    public void close() {
        outOfBand.close();
        ports.forEach(WorkerPort::close);
        ports.clear();
    }
}
