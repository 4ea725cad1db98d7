package dev.weft.internal.transport.outofband;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.PortRange;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.os.Interfaces;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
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
import java.util.Set;

/**
 * The {@code addresses} and {@code routes} of a transport whose lanes are paired.
 *
 * <pre>
 * dialler    calls the port in the peer's entry, and sends its endpoint address
 * acceptor   makes a lane, connects it, and answers with its own
 * dialler    connects, and probes the peer's device
 * </pre>
 *
 * The call then stays silent. Each side hangs up once its lane is freed, and the kernel does so for a process that dies.
 * It needs neither the TCP transport nor a device that {@code UCX_NET_DEVICES} allows for it.
 */
public final class OutOfBandConnector {
    /** A host's addresses are tried in turn, so a long list would only delay the fall-back. */
    private static final int MOST_HOSTS = 4;

    final PairedLaneFactory pairer;
    final ConnectionManager connectionManager;
    final EventLoop loop;
    final Fabric.Host host;
    final long probeNanos;
    final long greetingNanos;
    private final String name;
    private final int checksum;
    private final PortRange ports;
    private final Map<InetAddress, ConnectionManager.ListenSocket> lines = new LinkedHashMap<>();

    public OutOfBandConnector(
            String name,
            PairedLaneFactory pairer,
            Settings settings,
            ConnectionManager connectionManager,
            EventLoop loop,
            Fabric.Host host) {
        this.name = name;
        this.pairer = pairer;
        this.connectionManager = connectionManager;
        this.loop = loop;
        this.host = host;
        checksum = TransportAddress.checksum("weft/" + name);
        ports = settings.get(TcpKeys.PORT_RANGE);
        probeNanos = settings.get(VerbsKeys.PROBE_TIMEOUT);
        greetingNanos = settings.get(Keys.CONNECT_TIMEOUT);
    }

    /** See {@link dev.weft.internal.transport.Transport#addresses()}. */
    public List<TransportAddress> addresses() {
        List<TransportAddress> addresses = new ArrayList<>();
        Status failure = Status.UNREACHABLE.withDetail("this host has no IP address");
        for (TransportAddress device : pairer.entries()) {
            InetAddress own = pairer.host(device);
            for (InetAddress address : own != null ? List.of(own) : hostAddresses()) {
                try {
                    InetSocketAddress bound =
                            lines.computeIfAbsent(address, this::listen).address();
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
        // The ports are chosen on the call, so a second call to one socket could only delay the next transport.
        Set<InetSocketAddress> called = new HashSet<>();
        String objection = "the peer does not offer it";
        for (TransportAddress entry : peer.addresses()) {
            OutOfBandAddress plate =
                    peer.weft() && entry.checksum() == checksum ? OutOfBandAddress.parse(entry.port()) : null;
            if (plate != null) {
                String problem = pairer.whyUnreachable(plate.device());
                if (problem != null) {
                    objection = problem;
                } else if (called.add(plate.socket())) {
                    routes.add(new CallRoute(peer.uuid(), plate));
                }
            }
        }
        if (routes.isEmpty()) {
            throw new WeftException(Status.UNREACHABLE.withDetail(objection));
        }
        return routes;
    }

    /** Stops accepting. The calls end with their lanes. */
    public void close() {
        lines.values().forEach(ConnectionManager.ListenSocket::close);
        lines.clear();
    }

    private ConnectionManager.ListenSocket listen(InetAddress address) {
        for (int port = ports.first(); ; port++) {
            try {
                return connectionManager.listen(
                        new InetSocketAddress(address, port), call -> OutOfBandConnection.accept(this, call));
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
        for (Interfaces.Interface device : Interfaces.list()) {
            for (Interfaces.Subnet subnet : device.subnets()) {
                if (device.running() && !device.loopback() && !subnet.address().isLinkLocalAddress()) {
                    found.add(subnet.address());
                }
            }
        }
        found.sort((one, other) -> Boolean.compare(other instanceof Inet4Address, one instanceof Inet4Address));
        return found.isEmpty()
                ? List.of(InetAddress.getLoopbackAddress())
                : found.subList(0, Math.min(found.size(), MOST_HOSTS));
    }

    private final class CallRoute implements Route {
        private final long uuid;
        private final OutOfBandAddress plate;

        CallRoute(long uuid, OutOfBandAddress plate) {
            this.uuid = uuid;
            this.plate = plate;
        }

        @Override
        public String description() {
            return name + " by way of " + plate.socket().getAddress().getHostAddress() + " port "
                    + plate.socket().getPort();
        }

        @Override
        public Lane connect() {
            return OutOfBandConnection.connect(OutOfBandConnector.this, uuid, plate);
        }

        @Override
        public boolean detectsFailure() {
            return true;
        }
    }
}
