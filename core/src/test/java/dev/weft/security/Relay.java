package dev.weft.security;

import dev.weft.internal.security.Records;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.List;

/** Stands between one client and its server on loopback. The test's thread drives it, and may edit each TLS record. */
final class Relay implements AutoCloseable {
    static final int HEADER = 5;
    private static final int CHANGE_CIPHER_SPEC = 20;

    /** Decides what becomes of a record, which is not passed on unless it says so. */
    interface Editor {
        void onRecord(Direction direction, byte[] record);
    }

    /** One way through the relay. */
    static final class Direction {
        /** All that has come in. */
        final ByteArrayOutputStream seen = new ByteArrayOutputStream();

        /** With null, bytes pass as they come, whether or not they are TLS. */
        Editor editor = Direction::pass;

        /** How many records have come, without the one that TLS 1.3 sends only for middleboxes and ignores. */
        int records;

        /** While it is set, nothing is read. */
        boolean blocked;

        /** While it is set, nothing is passed on. */
        boolean silenced;

        Direction back;
        private final ArrayDeque<ByteBuffer> output = new ArrayDeque<>();
        private final ByteBuffer input = ByteBuffer.allocate(1 << 17);
        private byte[] helloStart;
        private boolean ended;

        void pass(byte[] bytes) {
            if (!ended && !silenced) {
                output.add(ByteBuffer.wrap(bytes));
            }
        }

        /** Ends the stream after what has been passed. */
        void cut() {
            ended = true;
        }

        private void pump(SocketChannel from, SocketChannel to) {
            int before = input.position();
            boolean open;
            try {
                open = blocked || from.read(input) >= 0;
            } catch (IOException reset) {
                open = false;
            }
            byte[] fresh = new byte[input.position() - before];
            input.get(before, fresh);
            seen.writeBytes(fresh);
            if (editor == null) {
                pass(fresh);
                input.clear();
            } else {
                splitRecords();
            }
            ended |= !open;
            try {
                while (!output.isEmpty()) {
                    to.write(output.element());
                    if (output.element().hasRemaining()) {
                        return;
                    }
                    output.remove();
                }
                if (ended) {
                    to.shutdownOutput();
                }
            } catch (IOException reset) {
                output.clear();
            }
        }

        /** A client cuts its hello into two records. They count as one, so that each number means the same message both ways. */
        private byte[] joinToHelloStart(byte[] rest) {
            ByteBuffer whole = ByteBuffer.allocate(helloStart.length + rest.length - HEADER);
            whole.put(helloStart).put(rest, HEADER, rest.length - HEADER).putChar(3, (char)
                    (whole.capacity() - HEADER));
            helloStart = null;
            return whole.array();
        }

        private void splitRecords() {
            input.flip();
            while (input.remaining() >= HEADER && input.remaining() >= HEADER + input.getChar(input.position() + 3)) {
                byte[] record = new byte[HEADER + input.getChar(input.position() + 3)];
                input.get(record);
                if (helloStart != null) {
                    record = joinToHelloStart(record);
                }
                if (records == 0 && Records.mayStartWeftClient(record)) {
                    helloStart = record;
                } else if (record[0] == CHANGE_CIPHER_SPEC) {
                    pass(record);
                } else {
                    editor.onRecord(this, record);
                    records++;
                }
            }
            input.compact();
        }
    }

    final Direction toServer = new Direction();
    final Direction toClient = new Direction();

    private final InetSocketAddress target;
    private final ServerSocketChannel listener;
    private SocketChannel client;
    private SocketChannel server;

    Relay(InetSocketAddress target) throws IOException {
        this.target = target;
        toServer.back = toClient;
        toClient.back = toServer;
        listener = ServerSocketChannel.open().bind(Peers.ANY_PORT);
        listener.configureBlocking(false);
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.socket().getLocalSocketAddress();
    }

    void pump() {
        try {
            if (client == null && listener.isOpen() && (client = listener.accept()) != null) {
                server = SocketChannel.open(target);
                for (SocketChannel channel : List.of(client, server)) {
                    channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        if (server != null && server.isOpen()) {
            toServer.pump(client, server);
            toClient.pump(server, client);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        if (server != null) {
            client.close();
            server.close();
        }
    }
}
