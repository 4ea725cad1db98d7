package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.os.InetSockets;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.SocketPairing;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Listeners and their calls, on TCP. */
final class TcpSwitchboard implements ConnectionManager {
    final Network network;

    TcpSwitchboard(Network network) {
        this.network = network;
    }

    @Override
    public ListenSocket listen(InetSocketAddress address, Consumer<ControlConnection> acceptor) {
        check(address);
        boolean reuse = network.options.settings.get(TcpKeys.CM_REUSEADDR);
        return Door.open(network, address, reuse, (socket, from) -> {
            InetSocketAddress local = Objects.requireNonNullElse(InetSockets.localAddress(socket), address);
            acceptor.accept(TcpCall.accept(network, new CallSocket(socket, local, from)));
        });
    }

    @Override
    public ControlConnection connect(InetSocketAddress address, @Nullable InetSocketAddress source) {
        check(address);
        return TcpCall.connect(network, address, source);
    }

    @Override
    public SocketPairing pair(InetAddress local) {
        String objection = whyExcluded(local);
        if (objection != null) {
            throw new WeftException(Status.UNREACHABLE.withDetail(objection));
        }
        return new TcpPairing(network, network.ports.on(local));
    }

    @Override
    public @Nullable String whyExcluded(InetAddress local) {
        try {
            return network.devices.whyExcluded(local);
        } catch (WeftException failure) {
            return failure.status().detail();
        }
    }

    @Override
    public void close() {
        network.close();
    }

    private static void check(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new WeftException(
                    Status.UNREACHABLE.withDetail("the host name '" + address.getHostString() + "' did not resolve"));
        }
        if (address.getAddress() instanceof Inet6Address host && host.isLinkLocalAddress() && host.getScopeId() == 0) {
            throw new WeftException(Status.INVALID_PARAMETER.withDetail(
                    Failures.describe(address) + " is link-local, so it needs its interface, as in fe80::1%eth0"));
        }
    }
}
