package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.io.ChannelConnector;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.PlainClients;
import dev.weft.internal.transport.SocketPairing;
import dev.weft.internal.util.SocketAddresses;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Listeners and their control connections, on TCP. */
final class TcpConnectionManager implements ConnectionManager {
    private static final byte[] TLS_REQUIRED = ControlSocket.pack(
            Status.REJECTED.code(), ControlConnection.TLS_REQUIRED.getBytes(StandardCharsets.US_ASCII));

    final TcpStack stack;

    TcpConnectionManager(TcpStack stack) {
        this.stack = stack;
    }

    @Override
    public ListenSocket listen(InetSocketAddress address, Consumer<ControlConnection> acceptor) {
        return open(address, acceptor, null);
    }

    @Override
    public ListenSocket listen(InetSocketAddress address, Consumer<ControlConnection> acceptor, PlainClients plain) {
        return open(address, acceptor, plain);
    }

    private ListenSocket open(
            InetSocketAddress address, Consumer<ControlConnection> acceptor, @Nullable PlainClients plain) {
        check(address);
        boolean reuse = stack.options.settings.get(TcpKeys.CM_REUSEADDR);
        return new TcpListenSocket(stack, address, reuse, TLS_REQUIRED, plain, (channel, from, firstBytes) -> {
            ControlSocket socket = new ControlSocket(from);
            socket.attach(channel, Objects.requireNonNullElse(channel.localAddress(), address));
            socket.resumeWith(firstBytes);
            TcpControlConnection connection = TcpControlConnection.accept(stack, socket);
            acceptor.accept(connection);
            if (firstBytes.length > 0) {
                connection.catchUp();
            }
        });
    }

    @Override
    public ChannelConnector connectPlain(
            InetSocketAddress address, @Nullable InetSocketAddress source, ChannelConnector.Handler handler) {
        check(address);
        if (source != null) {
            check(source);
        }
        return stack.channels.connect(address, source, stack.options.socket, handler);
    }

    @Override
    public ControlConnection connect(InetSocketAddress address, @Nullable InetSocketAddress source) {
        check(address);
        return TcpControlConnection.connect(stack, address, source);
    }

    @Override
    public SocketPairing pair(InetAddress local) {
        String objection = whyExcluded(local);
        if (objection != null) {
            throw new WeftException(Status.UNREACHABLE.withDetail(objection));
        }
        return new TcpPairing(stack, stack.ports.on(local));
    }

    @Override
    public @Nullable String whyExcluded(InetAddress local) {
        try {
            return stack.devices.whyExcluded(local);
        } catch (WeftException failure) {
            return failure.status().detail();
        }
    }

    @Override
    public boolean acknowledgesPromptly() {
        return stack.host.canAcknowledgePromptly();
    }

    @Override
    public void close() {
        stack.close();
    }

    private static void check(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new WeftException(
                    Status.UNREACHABLE.withDetail("the host name '" + address.getHostString() + "' did not resolve"));
        }
        if (address.getAddress() instanceof Inet6Address host && host.isLinkLocalAddress() && host.getScopeId() == 0) {
            throw new WeftException(Status.INVALID_PARAMETER.withDetail(SocketAddresses.describe(address)
                    + " is link-local, so it needs its interface, as in fe80::1%eth0"));
        }
    }
}
