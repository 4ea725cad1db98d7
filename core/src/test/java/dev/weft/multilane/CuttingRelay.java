package dev.weft.multilane;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Passes connections on to a listener, and can cut each after a random number of bytes. The test's thread drives it. */
final class CuttingRelay implements AutoCloseable {
    private static final int BUFFER_LENGTH = 64 * 1024;

    private final class Connection {
        final SocketChannel[] ends;
        final ByteBuffer[] input = {ByteBuffer.allocate(BUFFER_LENGTH), ByteBuffer.allocate(BUFFER_LENGTH)};
        long bytesLeft = Long.MAX_VALUE;
        boolean silent;
        final long[] dueNanos = {System.nanoTime() + pauseNanos, System.nanoTime() + pauseNanos};

        Connection(SocketChannel client) throws IOException {
            ends = new SocketChannel[] {client, SocketChannel.open(target)};
            for (SocketChannel end : ends) {
                end.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
            }
            doom();
        }

        /** Short lives are common, so that many cuts fall into a handshake or a replay. */
        void doom() {
            if (longestLife > 0) {
                bytesLeft = 1L + random.nextInt(random.nextInt(4) == 0 ? 2000 : longestLife);
            }
        }

        /** Returns false once it has ended. */
        boolean pump() throws IOException {
            for (int from = 0; from < 2 && !silent; from++) {
                if (System.nanoTime() - dueNanos[from] < 0) {
                    continue;
                }
                boolean open = ends[from].read(input[from]) >= 0;
                if (input[from].position() > 0) {
                    dueNanos[from] = System.nanoTime() + pauseNanos;
                }
                input[from].flip();
                int waiting = input[from].limit();
                bytesLeft -= ends[1 - from].write(input[from].limit((int) Math.min(waiting, bytesLeft)));
                input[from].limit(waiting).compact();
                if (bytesLeft == 0) {
                    cuts++;
                    return false;
                }
                if (!open && input[from].position() == 0) {
                    return false;
                }
            }
            return true;
        }

        void close() throws IOException {
            for (SocketChannel end : ends) {
                end.setOption(StandardSocketOptions.SO_LINGER, bytesLeft == 0 && random.nextBoolean() ? 0 : -1);
                end.close();
            }
        }
    }

    private final SplittableRandom random;
    private final ServerSocketChannel listener;
    private final List<Connection> connections = new ArrayList<>();
    private InetSocketAddress target;
    private int longestLife;
    private long pauseNanos;
    private boolean refusing;
    private int cuts;
    private int accepted;

    CuttingRelay(InetSocketAddress target, long seed) throws IOException {
        this.target = target;
        random = new SplittableRandom(seed);
        listener = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        listener.configureBlocking(false);
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.socket().getLocalSocketAddress();
    }

    void leadTo(InetSocketAddress other) {
        target = other;
    }

    /** Cuts every connection from now on within so many bytes; or with 0, no new one. */
    void cutWithin(int bytes) {
        longestLife = bytes;
        connections.forEach(Connection::doom);
    }

    void cutAll() throws IOException {
        for (Connection connection : connections) {
            connection.close();
        }
        connections.clear();
    }

    /** Passes one buffer in each direction of a connection, and then nothing for so long. */
    void pace(Duration pause) {
        pauseNanos = pause.toNanos();
    }

    /** Has the present connections pass nothing more, and stay open. */
    void silenceAll() {
        connections.forEach(connection -> connection.silent = true);
    }

    /** Chooses whether new connections are closed at once. */
    void refuse(boolean enabled) {
        refusing = enabled;
    }

    int cuts() {
        return cuts;
    }

    /** Returns how many connections it has ever had. */
    int connections() {
        return accepted;
    }

    void pump() {
        try {
            for (SocketChannel client; (client = listener.accept()) != null; ) {
                if (refusing) {
                    client.close();
                } else {
                    connections.add(new Connection(client));
                    accepted++;
                }
            }
            for (Connection connection : List.copyOf(connections)) {
                if (!survives(connection)) {
                    connections.remove(connection);
                    connection.close();
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static boolean survives(Connection connection) {
        try {
            return connection.pump();
        } catch (IOException reset) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cutAll();
    }
}
