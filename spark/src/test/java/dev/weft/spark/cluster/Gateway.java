package dev.weft.spark.cluster;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntConsumer;

/** Stands for address translation and a firewall: it forwards a few ports of one loopback address to another. */
final class Gateway implements AutoCloseable {
    static final String ADVERTISED_HOST = "127.0.0.3";
    static final String BIND_HOST = "127.0.0.2";
    static final int PORTS = 8;

    /** Below the ports that the system hands out. */
    private static final int LOWEST_PORT = 21_000;

    final int firstPort;

    private final List<ServerSocketChannel> listeners = new ArrayList<>();
    private final AtomicLongArray bytesSent = new AtomicLongArray(PORTS);

    Gateway() throws IOException {
        int port = LOWEST_PORT;
        for (; listeners.size() < PORTS; port++) {
            ServerSocketChannel listener = ServerSocketChannel.open();
            listeners.add(listener);
            try {
                listener.bind(new InetSocketAddress(ADVERTISED_HOST, port));
            } catch (BindException taken) {
                close();
            }
        }
        firstPort = port - PORTS;
        for (int index = 0; index < PORTS; index++) {
            ServerSocketChannel listener = listeners.get(index);
            int offset = index;
            Thread.ofPlatform().daemon().start(() -> accept(listener, offset));
        }
    }

    /** Returns how much the servers behind a port have sent to their clients. */
    long bytesSentFrom(int port) {
        return port >= firstPort && port < firstPort + PORTS ? bytesSent.get(port - firstPort) : 0;
    }

    private void accept(ServerSocketChannel listener, int offset) {
        try {
            while (true) {
                SocketChannel client = listener.accept();
                Thread.ofPlatform().daemon().start(() -> forward(client, offset));
            }
        } catch (IOException closed) {
            // The gateway has ended.
        }
    }

    private void forward(SocketChannel client, int offset) {
        try (client;
                SocketChannel server = SocketChannel.open(new InetSocketAddress(BIND_HOST, firstPort + offset))) {
            Thread.ofPlatform().daemon().start(() -> copy(client, server, _ -> {}));
            copy(server, client, count -> bytesSent.addAndGet(offset, count));
        } catch (IOException refused) {
            // Nothing listens there, which the client learns from the close.
        }
    }

    private static void copy(SocketChannel from, SocketChannel to, IntConsumer counter) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(256 << 10);
        try (to) {
            to.setOption(StandardSocketOptions.TCP_NODELAY, true);
            while (from.read(buffer.clear()) >= 0) {
                counter.accept(buffer.flip().remaining());
                while (buffer.hasRemaining()) {
                    to.write(buffer);
                }
            }
        } catch (IOException ended) {
            // One end has gone, which the other learns from the close.
        }
    }

    @Override
    public void close() throws IOException {
        for (ServerSocketChannel listener : listeners) {
            listener.close();
        }
        listeners.clear();
    }
}
