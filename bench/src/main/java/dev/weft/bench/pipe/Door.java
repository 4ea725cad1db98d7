package dev.weft.bench.pipe;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** The port at which the two JVMs meet, once for each workload. */
final class Door implements AutoCloseable {
    private final InetSocketAddress address;
    private final @Nullable ServerSocketChannel listener;

    Door(End end) throws IOException {
        address = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), end.port());
        listener = end.isServer() ? ServerSocketChannel.open().bind(address) : null;
    }

    SocketChannel meet() throws IOException {
        SocketChannel peer = listener == null ? SocketChannel.open(address) : listener.accept();
        return peer.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    @Override
    public void close() throws IOException {
        if (listener != null) {
            listener.close();
        }
    }
}
