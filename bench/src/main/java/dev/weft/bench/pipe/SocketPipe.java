package dev.weft.bench.pipe;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.function.LongConsumer;

/** The floor on TCP: a socket that never blocks, written from and read into the message's own buffer. */
public final class SocketPipe implements Pipe {
    private final SocketChannel socket;
    private final ByteBuffer outgoing;
    private final ByteBuffer incoming;

    public SocketPipe(End end, SocketChannel peer) throws IOException {
        socket = peer;
        socket.configureBlocking(false);
        outgoing = ByteBuffer.allocateDirect(end.size());
        incoming = ByteBuffer.allocateDirect(end.size());
    }

    @Override
    public boolean offer(long stamp) {
        try {
            if (socket.write(outgoing.clear().putLong(0, stamp)) == 0) {
                return false;
            }
            while (outgoing.hasRemaining()) {
                socket.write(outgoing);
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void poll(LongConsumer receiver) {
        try {
            if (socket.read(incoming) < 0) {
                throw new IOException("the other end hung up");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!incoming.hasRemaining()) {
            receiver.accept(incoming.clear().getLong(0));
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
