package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.rdma.DeviceAddress;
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
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One worker's RDMA lanes, on all ports. */
final class VerbsTransport implements Transport, PairedLaneFactory {
    static final String NAME = "rc_verbs";

    private static final String DAMAGED = "the peer's device address is damaged";
    private static final int CHECKSUM = TransportAddress.checksum(NAME);
    private static final int TRAITS = TransportAddress.NATIVE | TransportAddress.PAIRED | TransportAddress.READABLE;

    private final Settings settings;
    private final List<UsablePort> usablePorts;
    private final EpollEventLoop loop;
    private final OutOfBandConnector outOfBand;

    /** The ports that have had a lane. */
    private final List<WorkerPort> ports = new ArrayList<>();

    VerbsTransport(
            Settings settings,
            List<UsablePort> usablePorts,
            EpollEventLoop loop,
            ConnectionManager connectionManager,
            Fabric.Host host) {
        this.settings = settings;
        this.usablePorts = usablePorts;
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
    public @Nullable InetAddress host(TransportAddress own) {
        return device(own).host();
    }

    @Override
    public @Nullable String whyUnreachable(TransportAddress peer) {
        try {
            choose(device(peer));
            return null;
        } catch (WeftException unreachable) {
            return unreachable.status().detail();
        }
    }

    @Override
    public PairedLane pair(TransportAddress peer) {
        UsablePort usablePort = choose(device(peer));
        for (WorkerPort port : ports) {
            if (port.usablePort == usablePort) {
                return port.openLane();
            }
        }
        WorkerPort port = new WorkerPort(settings, usablePort, loop);
        ports.add(port);
        return port.openLane();
    }

    private UsablePort choose(DeviceAddress peer) {
        UsablePort best = null;
        int longestPrefix = -1;
        List<String> reasons = new ArrayList<>();
        for (UsablePort usablePort : usablePorts) {
            DeviceAddress own = usablePort.port().address();
            String reason = own.whyUnreachable(peer);
            if (reason != null) {
                reasons.add(usablePort.port().name() + ": " + reason);
            } else if (own.commonPrefixLength(peer) > longestPrefix) {
                best = usablePort;
                longestPrefix = own.commonPrefixLength(peer);
            }
        }
        if (best == null) {
            throw new WeftException(Status.UNREACHABLE.withDetail(String.join(", ", reasons)));
        }
        return best;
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
