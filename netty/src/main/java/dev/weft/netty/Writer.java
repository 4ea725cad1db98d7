package dev.weft.netty;

import dev.weft.Endpoint;
import dev.weft.Status;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.FileRegion;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** Moves a channel's flushed messages into its {@link SendBuffer}, as far as {@code SO_SNDBUF} allows. */
final class Writer {
    // Listeners can write for ever, and the other channels want their turn.
    private static final int STEPS_PER_TURN = 4096;
    private static final int BYTES_PER_TURN = 1 << 20;

    final Deliveries deliveries;

    private final WeftChannel channel;
    private final WeftIoHandler handler;
    private final Endpoint endpoint;
    private final SendBuffer buffer;
    private final Sink sink = new Sink();
    private boolean unfinished;
    private boolean overTcp;

    Writer(WeftChannel channel, WeftIoHandler handler, Endpoint endpoint) {
        this.channel = channel;
        this.endpoint = endpoint;
        this.handler = handler;
        deliveries = new Deliveries(channel, handler, endpoint);
        buffer = new SendBuffer(handler, endpoint.stream(), deliveries, this::onRoom);
    }

    void onConnected() {
        overTcp = endpoint.lanes().contains("tcp");
    }

    /** Completes a write once all that the send buffer has taken so far is delivered. */
    void awaitDelivery(PendingWrite write) {
        write.end = buffer.position();
        deliveries.add(write);
    }

    boolean hasDeliveredAll() {
        return deliveries.covers(buffer.position());
    }

    /** Tells whether flushed messages were left for a later turn. */
    boolean isUnfinished() {
        return unfinished;
    }

    private void onRoom() {
        if (unfinished) {
            channel.requestTurn();
        }
    }

    void write(ChannelOutboundBuffer messages) throws IOException {
        unfinished = false;
        Status status = endpoint.status();
        if (!status.isOk() && !status.equals(Status.IN_PROGRESS) && !channel.isDraining()) {
            throw Failures.ofConnection(status);
        }
        long written = 0;
        for (int steps = 0; !messages.isEmpty(); steps++) {
            if (room() <= 0 || steps == STEPS_PER_TURN || written >= BYTES_PER_TURN) {
                unfinished = true;
                break;
            }
            written += step(messages);
        }
        send();
        if (unfinished && room() > 0) {
            channel.requestTurn();
        }
    }

    /**
     * Over TCP, what a progress call sends shares one packet: the answer to the peer's flush, these bytes and their own
     * flush. That saves two packets, and a write's confirmation arrives ahead of the peer's reply, which programs that
     * change their pipeline in a write's listener count on.
     */
    private void send() {
        if (!overTcp) {
            buffer.send();
        } else if (buffer.sendFromCallback()) {
            handler.progressEarly();
        }
    }

    /** Takes a part of the first message. The listeners that this runs may write, flush or close. */
    private long step(ChannelOutboundBuffer messages) throws IOException {
        long count;
        boolean whole;
        if (messages.current() instanceof ByteBuf bytes) {
            count = copy(bytes);
            whole = count == bytes.readableBytes();
            if (!whole) {
                // As on a socket, a buffer that goes in one piece keeps its indices: some are written to many channels.
                bytes.skipBytes((int) count);
            }
        } else {
            FileRegion region = (FileRegion) messages.current();
            count = region.transferred() < region.count() ? region.transferTo(sink, region.transferred()) : 0;
            whole = region.transferred() >= region.count();
        }
        if (whole && !overTcp && messages.size() == 1) {
            // The peer need not wait for the bookkeeping and the listeners.
            buffer.send();
        }
        if (count > 0) {
            messages.progress(count);
        }
        if (whole) {
            messages.remove();
        }
        return count;
    }

    private int copy(ByteBuf bytes) {
        int length = Math.min(bytes.readableBytes(), room());
        for (int done = 0; done < length; ) {
            ByteBuffer target = buffer.reserve(length - done);
            int count = target.remaining();
            bytes.getBytes(bytes.readerIndex() + done, target);
            buffer.commit(count);
            done += count;
        }
        return length;
    }

    private int room() {
        return channel.config().getSendBufferSize() - buffer.size();
    }

    /** Gives Weft every byte of the send buffer, ahead of the end of the stream. */
    void handOver() {
        unfinished = false;
        buffer.handOver();
    }

    /** What a file region is transferred to. Like a non-blocking socket, it takes what fits. */
    private final class Sink implements WritableByteChannel {
        @Override
        public int write(ByteBuffer source) {
            int start = source.position();
            while (source.hasRemaining() && room() > 0) {
                ByteBuffer target = buffer.reserve(Math.min(source.remaining(), room()));
                int count = target.remaining();
                target.put(target.position(), source, source.position(), count);
                source.position(source.position() + count);
                buffer.commit(count);
            }
            return source.position() - start;
        }

        @Override
        public boolean isOpen() {
            return channel.isOpen();
        }

        /** The channel is not the region's to close. */
        @Override
        public void close() {}
    }
}
