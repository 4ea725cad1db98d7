package dev.weft.internal.io;

import dev.weft.WeftException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Opens the TCP sockets of one {@link EventLoop}. */
public interface ChannelFactory {
    /**
     * Starts connecting, with no deadline of its own.
     *
     * @param source the local address to bind, or null for the system's choice
     * @throws WeftException if it fails at once
     */
    ChannelConnector connect(
            InetSocketAddress target,
            @Nullable InetSocketAddress source,
            SocketOptions options,
            ChannelConnector.Handler handler);

    /**
     * Listens on exactly this address, where {@code ::} includes IPv4. Accepted channels inherit the options.
     *
     * @param reuseAddress whether connections that have closed may still hold the port
     * @throws WeftException if it cannot, with the status {@code BUSY} if the port is taken
     */
    ServerChannel listen(
            InetSocketAddress address, boolean reuseAddress, SocketOptions options, ServerChannel.Handler handler);
}
