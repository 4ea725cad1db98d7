package dev.weft.netty;

import dev.weft.PlainSocket;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.FileRegion;
import io.netty.channel.RecvByteBufAllocator;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A channel's ordinary TCP socket. As with NIO, a write is done when the system has taken its bytes. */
@SuppressWarnings("deprecation") // Netty's own read loops still run on RecvByteBufAllocator.Handle.
final class PlainConnection extends Input implements Connection, IntConsumer {
    static final String LANE = "plain";

    private static final int MOST_BUFFERS = 1024;

    /** Listeners can keep adding writes, so this limit keeps one channel from starving the others. */
    private static final int MOST_BYTES_PER_WRITE = 4 << 20;

    private final PlainSocket socket;
    private final Runnable onTurnedAway;
    private boolean hasReceived;
    private int interest;
    private int ready;
    private boolean outputBlocked;

    /**
     * The socket's callback must be {@link #accept}.
     *
     * @param onTurnedAway runs if the peer ends the connection without having sent a byte
     */
    PlainConnection(WeftChannel channel, PlainSocket socket, Runnable onTurnedAway) {
        super(channel);
        this.onTurnedAway = onTurnedAway;
        this.socket = socket;
    }

    @Override
    public void accept(int operations) {
        ready |= operations;
        channel.markReady();
    }

    @Override
    public Input input() {
        return this;
    }

    @Override
    public List<String> lanes() {
        return List.of(LANE);
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return socket.localAddress();
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return socket.remoteAddress();
    }

    @Override
    public List<X509Certificate> peerCertificates() {
        return List.of();
    }

    @Override
    public void onConnected() {
        onOptionChanged();
    }

    /** The defaults are left to the system, since a buffer whose size is set no longer adapts. */
    @Override
    public void onOptionChanged() {
        applyIfGiven(ChannelOption.TCP_NODELAY, StandardSocketOptions.TCP_NODELAY);
        applyIfGiven(ChannelOption.SO_KEEPALIVE, StandardSocketOptions.SO_KEEPALIVE);
        applyIfGiven(ChannelOption.SO_SNDBUF, StandardSocketOptions.SO_SNDBUF);
        applyIfGiven(ChannelOption.SO_RCVBUF, StandardSocketOptions.SO_RCVBUF);
    }

    private <T> void applyIfGiven(ChannelOption<T> option, SocketOption<T> ofSocket) {
        if (channel.options().isGiven(option)) {
            socket.setOption(ofSocket, channel.options().get(option));
        }
    }

    @Override
    void onReadRequested() {
        updateInterest();
    }

    @Override
    public void handleReady() {
        int operations = ready;
        ready = 0;
        if ((operations & SelectionKey.OP_WRITE) != 0) {
            outputBlocked = false;
            channel.resumeWriting();
        }
        if (isShutDown()) {
            reportReadComplete();
        } else if ((operations & SelectionKey.OP_READ) != 0 && channel.isActive() && channel.wantsRead()) {
            read();
        }
        updateInterest();
    }

    private void updateInterest() {
        int wanted = (channel.wantsRead() && !isShutDown() ? SelectionKey.OP_READ : 0)
                | (outputBlocked ? SelectionKey.OP_WRITE : 0);
        setInterest(channel.isRegistered() ? wanted : 0);
    }

    private void setInterest(int wanted) {
        if (wanted != interest && channel.isActive()) {
            interest = wanted;
            socket.setInterest(wanted);
        }
    }

    /** Nothing serves the socket's events until the channel registers again. */
    @Override
    public void onDeregistered() {
        setInterest(0);
    }

    private void read() {
        RecvByteBufAllocator.Handle allocatorHandle = newReadLoop();
        IOException failure = null;
        int count = 0;
        try {
            do {
                count = readOnce(allocatorHandle);
            } while (count > 0 && allocatorHandle.continueReading() && channel.isOpen() && !isShutDown());
        } catch (IOException broken) {
            failure = broken;
        }
        allocatorHandle.readComplete();
        channel.pipeline().fireChannelReadComplete();
        if (count < 0 || failure != null) {
            if (!hasReceived) {
                onTurnedAway.run();
            }
            end(failure);
        }
    }

    private int readOnce(RecvByteBufAllocator.Handle allocatorHandle) throws IOException {
        ByteBuf bytes = allocatorHandle.allocate(channel.alloc());
        int count = 0;
        try {
            allocatorHandle.attemptedBytesRead(bytes.writableBytes());
            count = socket.read(roomOf(bytes));
        } finally {
            if (count <= 0) {
                bytes.release();
            }
        }
        allocatorHandle.lastBytesRead(count);
        if (count > 0) {
            hasReceived = true;
            allocatorHandle.incMessagesRead(1);
            channel.readPending = false;
            channel.pipeline().fireChannelRead(bytes.writerIndex(bytes.writerIndex() + count));
        }
        return count;
    }

    @Override
    public void write(ChannelOutboundBuffer messages) throws IOException {
        long written = 0;
        for (int steps = channel.config().getWriteSpinCount(); !outputBlocked && !messages.isEmpty(); steps--) {
            long count = steps == 0 || written >= MOST_BYTES_PER_WRITE ? -1 : step(messages);
            outputBlocked = count < 0;
            written += count;
        }
        updateInterest();
    }

    /** Returns how many bytes it has written, or -1 if the socket is full. The listeners may write, flush or close. */
    private long step(ChannelOutboundBuffer messages) throws IOException {
        if (messages.current() instanceof FileRegion region) {
            long count = region.transferred() < region.count() ? region.transferTo(socket, region.transferred()) : 0;
            if (count > 0) {
                messages.progress(count);
            }
            if (region.transferred() < region.count()) {
                return count > 0 ? count : -1;
            }
            messages.remove();
            return count;
        }
        ByteBuffer[] buffers = messages.nioBuffers(MOST_BUFFERS, MOST_BYTES_PER_WRITE);
        long count = socket.write(buffers, 0, messages.nioBufferCount());
        boolean full = count == 0 && messages.nioBufferSize() > 0;
        // This also removes the empty buffers at the front.
        messages.removeBytes(count);
        return full ? -1 : count;
    }

    @Override
    public void onWritten(PendingWrite write) {
        write.promise.trySuccess();
    }

    @Override
    public void shutdownOutput() {
        outputBlocked = false;
        socket.shutdownOutput();
    }

    @Override
    public void close(int lingerSeconds) {
        if (lingerSeconds == 0) {
            socket.setOption(StandardSocketOptions.SO_LINGER, 0);
        }
        socket.close();
    }
}
