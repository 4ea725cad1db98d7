package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.PairedLaneFactory;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.outofband.OutOfBandConnector;
import dev.weft.internal.transport.verbs.VerbsDevices.Usable;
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
    private final List<Usable> usable;
    private final EpollEventLoop poller;
    private final OutOfBandConnector lifelines;

    /** The ports that have had a lane. */
    private final List<WorkerPort> ports = new ArrayList<>();

    VerbsTransport(
            Settings settings,
            List<Usable> usable,
            EpollEventLoop poller,
            ConnectionManager connectionManager,
            Fabric.Host host) {
        this.settings = settings;
        this.usable = usable;
        this.poller = poller;
        lifelines = new OutOfBandConnector(NAME, this, settings, connectionManager, poller, host);
    }

    static TransportAddress entry(Usable place) {
        byte[] device = place.port().address().toBytes();
        return new TransportAddress(
                CHECKSUM, device, new byte[0], place.domain().index(), TRAITS);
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
        return lifelines.addresses();
    }

    @Override
    public List<Route> routes(PeerAddress peer) {
        return lifelines.routes(peer);
    }

    @Override
    public PairedLaneFactory pairedLanes() {
        return this;
    }

    @Override
    public List<TransportAddress> entries() {
        return usable.stream().map(VerbsTransport::entry).toList();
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
        Usable place = choose(device(peer));
        for (WorkerPort port : ports) {
            if (port.place == place) {
                return port.openLane();
            }
        }
        WorkerPort port = new WorkerPort(settings, place, poller);
        ports.add(port);
        return port.openLane();
    }

    private Usable choose(DeviceAddress peer) {
        Usable best = null;
        int bestNearness = -1;
        List<String> objections = new ArrayList<>();
        for (Usable place : usable) {
            DeviceAddress own = place.port().address();
            String objection = own.whyUnreachable(peer);
            if (objection != null) {
                objections.add(place.port().name() + ": " + objection);
            } else if (own.nearness(peer) > bestNearness) {
                best = place;
                bestNearness = own.nearness(peer);
            }
        }
        if (best == null) {
            throw new WeftException(Status.UNREACHABLE.withDetail(String.join(", ", objections)));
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
        lifelines.close();
        ports.forEach(WorkerPort::close);
        ports.clear();
    }
}
