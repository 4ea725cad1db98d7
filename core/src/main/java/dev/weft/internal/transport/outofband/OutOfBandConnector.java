package dev.weft.internal.transport.outofband;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.PortRange;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.HostInterface;
import dev.weft.internal.io.linux.LinuxHost;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.PairedLaneFactory;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.TransportAddress;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Connects {@link PairedLane}s between Weft peers, by exchanging their endpoint addresses on a TCP connection.
 *
 * <pre>
 * connecting end   connects to the port in the peer's entry, and sends a {@link Hello} with its endpoint address
 * accepting end    makes a lane, connects it, and replies with its own
 * connecting end   connects its lane, and probes the peer's device
 * </pre>
 *
 * Further messages go from lane to lane. Each end closes the connection once its lane is freed, and the kernel closes it for a process
 * that dies, which is how the peer learns of that. It needs neither the TCP transport nor an interface that
 * {@code UCX_NET_DEVICES} allows.
 */
public final class OutOfBandConnector {
    /** A host's addresses are tried in turn, so a long list would only delay the fall-back to TCP. */
    private static final int MAX_HOSTS = 4;

    final PairedLaneFactory laneFactory;
    final ConnectionManager connectionManager;
    final EventLoop loop;
    final Fabric.Host host;
    final long probeTimeoutNanos;
    final long helloTimeoutNanos;
    private final String name;
    private final int checksum;
    private final PortRange ports;
    private final Map<InetAddress, ConnectionManager.ListenSocket> listenSockets = new LinkedHashMap<>();

    public OutOfBandConnector(
            String name,
            PairedLaneFactory laneFactory,
            Settings settings,
            ConnectionManager connectionManager,
            EventLoop loop,
            Fabric.Host host) {
        this.name = name;
        this.laneFactory = laneFactory;
        this.connectionManager = connectionManager;
        this.loop = loop;
        this.host = host;
        checksum = TransportAddress.checksum("weft/" + name);
        ports = settings.get(TcpKeys.PORT_RANGE);
        probeTimeoutNanos = settings.get(VerbsKeys.PROBE_TIMEOUT);
        helloTimeoutNanos = settings.get(Keys.CONNECT_TIMEOUT);
    }

    /** See {@link dev.weft.internal.transport.Transport#addresses()}. */
    public List<TransportAddress> addresses() {
        List<TransportAddress> addresses = new ArrayList<>();
        Status failure = Status.UNREACHABLE.withDetail("this host has no IP address");
        List<InetAddress> anyHost = null;
        // Each device's first address comes before any second, since a list that is too long is cut at its end.
        for (int rank = 0; rank < MAX_HOSTS; rank++) {
            for (TransportAddress device : laneFactory.entries()) {
                InetAddress own = laneFactory.host(device);
                anyHost = own == null && anyHost == null ? hostAddresses() : anyHost;
                List<InetAddress> hosts = own != null ? List.of(own) : Objects.requireNonNull(anyHost);
                if (rank >= hosts.size()) {
                    continue;
                }
                InetAddress address = hosts.get(rank);
                try {
                    InetSocketAddress bound =
                            listenSockets.computeIfAbsent(address, this::listen).address();
                    addresses.add(
                            new TransportAddress(checksum, new byte[0], new OutOfBandAddress(bound, device).toBytes()));
                } catch (WeftException cannotListen) {
                    failure = cannotListen.status();
                }
            }
        }
        if (addresses.isEmpty()) {
            throw new WeftException(failure);
        }
        return addresses;
    }

    /** See {@link dev.weft.internal.transport.Transport#routes}. */
    public List<Route> routes(PeerAddress peer) {
        List<Route> routes = new ArrayList<>();
        // Several devices may share a socket, which is not to be waited for more than once.
        Set<InetSocketAddress> unreached = new HashSet<>();
        String reason = "the peer does not offer it";
        for (TransportAddress entry : peer.addresses()) {
            OutOfBandAddress target =
                    peer.weft() && entry.checksum() == checksum ? OutOfBandAddress.parse(entry.port()) : null;
            if (target != null) {
                String problem = laneFactory.whyUnreachable(target.device());
                if (problem != null) {
                    reason = problem;
                } else {
                    routes.add(new OutOfBandRoute(peer.uuid(), target, unreached));
                }
            }
        }
        if (routes.isEmpty()) {
            throw new WeftException(Status.UNREACHABLE.withDetail(reason));
        }
        return routes;
    }

    /** Stops accepting. The open connections close with their lanes. */
    public void close() {
        listenSockets.values().forEach(ConnectionManager.ListenSocket::close);
        listenSockets.clear();
    }

    private ConnectionManager.ListenSocket listen(InetAddress address) {
        for (int port = ports.first(); ; port++) {
            try {
                return connectionManager.listen(
                        new InetSocketAddress(address, port), socket -> OutOfBandConnection.accept(this, socket));
            } catch (WeftException taken) {
                if (port >= ports.last()) {
                    throw taken;
                }
            }
        }
    }

    /** Lists IPv4 addresses before IPv6 ones, and loopback only if there is nothing else. */
    private static List<InetAddress> hostAddresses() {
        List<InetAddress> found = new ArrayList<>();
        for (HostInterface device : LinuxHost.INSTANCE.interfaces()) {
            for (HostInterface.Subnet subnet : device.subnets()) {
                if (device.running() && !device.loopback() && !subnet.address().isLinkLocalAddress()) {
                    found.add(subnet.address());
                }
            }
        }
        found.sort((one, other) -> Boolean.compare(other instanceof Inet4Address, one instanceof Inet4Address));
        return found.isEmpty()
                ? List.of(InetAddress.getLoopbackAddress())
                : found.subList(0, Math.min(found.size(), MAX_HOSTS));
    }

    private final class OutOfBandRoute implements Route {
        private final long uuid;
        private final OutOfBandAddress target;

        private final Set<InetSocketAddress> unreached;

        OutOfBandRoute(long uuid, OutOfBandAddress target, Set<InetSocketAddress> unreached) {
            this.unreached = unreached;
            this.uuid = uuid;
            this.target = target;
        }

        @Override
        public String description() {
            return name + " by way of " + target.socket().getAddress().getHostAddress() + " port "
                    + target.socket().getPort();
        }

        @Override
        public InetAddress host() {
            return target.socket().getAddress();
        }

        @Override
        public Lane connect() {
            if (unreached.contains(target.socket())) {
                throw new WeftException(OutOfBandConnection.TIMED_OUT);
            }
            // An earlier route may have shown that the device does not answer.
            String problem = laneFactory.whyUnreachable(target.device());
            if (problem != null) {
                throw new WeftException(Status.UNREACHABLE.withDetail(problem));
            }
            return OutOfBandConnection.connect(
                    OutOfBandConnector.this, uuid, target, () -> unreached.add(target.socket()));
        }

        @Override
        public boolean detectsFailure() {
            return true;
        }
    }
}
