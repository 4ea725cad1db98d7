package dev.weft.cli.perftest;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** ucx_perftest's port, which takes whoever comes first. */
final class PlainListener implements ControlListener {
    private final ServerSocketChannel server;

    PlainListener(InetSocketAddress address) throws IOException {
        server = ServerSocketChannel.open(
                address.getAddress() instanceof Inet6Address
                        ? StandardProtocolFamily.INET6
                        : StandardProtocolFamily.INET);
        try {
            server.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address);
        } catch (IOException e) {
            server.close();
            throw e;
        }
    }

    @Override
    public int port() {
        return server.socket().getLocalPort();
    }

    @Override
    public @Nullable SocketControl accept(Duration timeout) throws IOException {
        server.socket().setSoTimeout(Math.toIntExact(timeout.toMillis()));
        try {
            return SocketControl.plain(server.socket().accept().getChannel());
        } catch (SocketTimeoutException e) {
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
