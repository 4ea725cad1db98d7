package dev.weft.internal.io.linux;

import dev.weft.WeftException;
import dev.weft.internal.io.ChannelConnector;
import dev.weft.internal.io.ChannelFactory;
import dev.weft.internal.io.ServerChannel;
import dev.weft.internal.io.SocketOptions;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.InetSockets;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.os.TcpSockets;
import dev.weft.internal.util.SocketAddresses;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Opens TCP sockets that an {@link EpollEventLoop} serves. */
public final class LinuxChannelFactory implements ChannelFactory {
    private final EpollEventLoop loop;

    public LinuxChannelFactory(EpollEventLoop loop) {
        this.loop = loop;
    }

    @Override
    public ChannelConnector connect(
            InetSocketAddress target,
            @Nullable InetSocketAddress source,
            SocketOptions options,
            ChannelConnector.Handler handler) {
        int socket = open(target.getAddress(), options);
        try {
            if (socket >= 0 && source != null) {
                int bound = InetSockets.bind(socket, source);
                if (bound < 0) {
                    throw new WeftException(Errno.status("cannot bind to " + SocketAddresses.describe(source), bound));
                }
            }
            return new LinuxConnector(loop, socket, target, handler);
        } catch (WeftException failure) {
            Descriptors.close(socket);
            throw failure;
        }
    }

    @Override
    public ServerChannel listen(
            InetSocketAddress address, boolean reuseAddress, SocketOptions options, ServerChannel.Handler handler) {
        InetAddress host = address.getAddress();
        int socket = open(host, options);
        int result = socket;
        if (result >= 0) {
            if (reuseAddress) {
                TcpSockets.reuseAddress(socket);
            }
            if (host instanceof Inet6Address && host.isAnyLocalAddress()) {
                TcpSockets.acceptBothFamilies(socket);
            }
            result = InetSockets.bind(socket, address);
        }
        if (result >= 0) {
            result = Sockets.listen(socket);
        }
        InetSocketAddress bound = result < 0 ? null : InetSockets.localAddress(socket);
        if (bound == null) {
            Descriptors.close(socket);
            throw new WeftException(Errno.status("cannot listen on " + SocketAddresses.describe(address), result));
        }
        return new LinuxServerChannel(loop, socket, new InetSocketAddress(host, bound.getPort()), handler);
    }

    /** Returns a socket for connecting to, or listening on, this address; or a negated errno. */
    private static int open(InetAddress address, SocketOptions options) {
        int socket = Sockets.open(SocketAddresses.family(address), Sockets.SOCK_STREAM);
        if (socket < 0) {
            return socket;
        }
        TcpSockets.setNoDelay(socket, true);
        if (address.isLoopbackAddress()) {
            TcpSockets.disablePacing(socket);
        }
        SocketOptions.KeepAlive keepAlive = options.keepAlive();
        if (keepAlive != null) {
            TcpSockets.keepAlive(socket, keepAlive.idleSeconds(), keepAlive.intervalSeconds(), keepAlive.probes());
        }
        if (options.sendBufferBytes().isPresent()) {
            TcpSockets.setSendBuffer(socket, options.sendBufferBytes().getAsInt());
        }
        if (options.receiveBufferBytes().isPresent()) {
            TcpSockets.setReceiveBuffer(socket, options.receiveBufferBytes().getAsInt());
        }
        return socket;
    }
}
