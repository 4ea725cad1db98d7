package dev.weft.internal.io.nio;

import dev.weft.WeftException;
import dev.weft.internal.io.ChannelConnector;
import dev.weft.internal.io.ChannelFactory;
import dev.weft.internal.io.ServerChannel;
import dev.weft.internal.io.SocketOptions;
import dev.weft.internal.util.SocketAddresses;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** Opens TCP sockets that a {@link NioEventLoop} serves. */
public final class NioChannelFactory implements ChannelFactory {
    private final NioEventLoop loop;

    public NioChannelFactory(NioEventLoop loop) {
        this.loop = loop;
    }

    @Override
    public ChannelConnector connect(
            InetSocketAddress target,
            @Nullable InetSocketAddress source,
            SocketOptions options,
            ChannelConnector.Handler handler) {
        SocketChannel socket = null;
        InetSocketAddress binding = null;
        try {
            socket = SocketChannel.open(familyOf(target));
            configure(socket, options);
            if (source != null) {
                binding = source;
                socket.bind(source);
                binding = null;
            }
            return new NioConnector(loop, socket, target, handler);
        } catch (IOException | UnsupportedOperationException | IllegalArgumentException refused) {
            if (socket != null) {
                NioErrors.closeQuietly(socket);
            }
            String action = binding != null
                    ? "cannot bind to " + SocketAddresses.describe(binding)
                    : "cannot connect to " + SocketAddresses.describe(target);
            throw new WeftException(NioErrors.status(action, refused));
        }
    }

    @Override
    public ServerChannel listen(
            InetSocketAddress address, boolean reuseAddress, SocketOptions options, ServerChannel.Handler handler) {
        ServerSocketChannel socket = null;
        try {
            socket = ServerSocketChannel.open(familyOf(address));
            socket.configureBlocking(false);
            socket.setOption(StandardSocketOptions.SO_REUSEADDR, reuseAddress);
            if (options.receiveBufferBytes().isPresent()) {
                // The window's scale is agreed before a connection is accepted.
                setIfSupported(
                        socket,
                        StandardSocketOptions.SO_RCVBUF,
                        options.receiveBufferBytes().getAsInt());
            }
            socket.bind(address, Integer.MAX_VALUE);
            int port = socket.socket().getLocalPort();
            return new NioServerChannel(
                    loop, socket, new InetSocketAddress(address.getAddress(), port), options, handler);
        } catch (IOException | UnsupportedOperationException refused) {
            if (socket != null) {
                NioErrors.closeQuietly(socket);
            }
            throw new WeftException(NioErrors.status("cannot listen on " + SocketAddresses.describe(address), refused));
        }
    }

    static ProtocolFamily familyOf(InetSocketAddress address) {
        return address.getAddress() instanceof Inet6Address
                ? StandardProtocolFamily.INET6
                : StandardProtocolFamily.INET;
    }

    static void configure(SocketChannel socket, SocketOptions options) throws IOException {
        socket.configureBlocking(false);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        SocketOptions.KeepAlive keepAlive = options.keepAlive();
        if (keepAlive != null) {
            setIfSupported(socket, ExtendedSocketOptions.TCP_KEEPIDLE, keepAlive.idleSeconds());
            setIfSupported(socket, ExtendedSocketOptions.TCP_KEEPINTERVAL, keepAlive.intervalSeconds());
            setIfSupported(socket, ExtendedSocketOptions.TCP_KEEPCOUNT, keepAlive.probes());
            socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        }
        if (options.sendBufferBytes().isPresent()) {
            setIfSupported(
                    socket,
                    StandardSocketOptions.SO_SNDBUF,
                    options.sendBufferBytes().getAsInt());
        }
        if (options.receiveBufferBytes().isPresent()) {
            setIfSupported(
                    socket,
                    StandardSocketOptions.SO_RCVBUF,
                    options.receiveBufferBytes().getAsInt());
        }
    }

    /** Each system has its own options and limits, and a socket works without these. */
    private static void setIfSupported(NetworkChannel socket, SocketOption<Integer> option, int value) {
        try {
            socket.setOption(option, value);
        } catch (IOException | UnsupportedOperationException refused) {
            // It keeps the system's value, as on Linux.
        }
    }
}
