package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;

/**
 * Reads the hello, a magic number and a CONN request, from a channel that a data port has accepted. Then it passes the
 * channel to a lane, so it reads nothing beyond the hello.
 */
final class HelloReader implements ByteChannel.Handler, PendingAccepts.Entry {
    private final TcpStack stack;
    private final DataPort port;
    private final ByteChannel channel;
    private final InetSocketAddress from;
    private final BufferPool.Block bytes;
    private int arrived;
    private int length = TcpFrames.SHORTEST_HELLO;

    /** @throws WeftException if the channel cannot be served, which leaves it open */
    HelloReader(TcpStack stack, DataPort port, ByteChannel channel, InetSocketAddress from) {
        this.stack = stack;
        this.port = port;
        this.channel = channel;
        this.from = from;
        channel.register(stack.loop, this);
        BufferPool.Block block = stack.pool.tryTakeExact(TcpFrames.LONGEST_HELLO);
        if (block == null) {
            throw new WeftException(
                    Status.NO_MEMORY.withDetail("cannot allocate " + TcpFrames.LONGEST_HELLO + " bytes"));
        }
        bytes = block;
    }

    void start() {
        stack.helloReaders.add(this);
        stack.pendingAccepts.add(this, from.getAddress());
        onReady(ByteChannel.READABLE);
    }

    @Override
    public void onReady(int events) {
        long count = channel.read(bytes.address + arrived, length - arrived);
        if (count < 0) {
            Status reason = Failures.ofTransfer(channel, count, SocketAddresses.describe(from));
            stack.logRefusal("Dropped a connection that ended before its hello did: " + reason.detail(), reason);
            close();
        } else if (count > 0) {
            arrived += (int) count;
            if (!isPlausible()) {
                drop("it does not speak UCX's protocol");
            } else if (arrived == length) {
                finish();
            }
        }
    }

    /** Checks each field as soon as it is there, and learns the hello's length. */
    private boolean isPlausible() {
        long frame = bytes.address + Long.BYTES;
        if (arrived >= Long.BYTES && Memory.getLong(bytes.address) != TcpFrames.MAGIC) {
            return false;
        }
        if (arrived < TcpFrames.HELLO_BODY_OFFSET) {
            return true;
        }
        length = TcpFrames.HELLO_BODY_OFFSET + TcpFrames.length(frame);
        return TcpFrames.id(frame) == TcpFrames.CONNECTION
                && (length == TcpFrames.SHORTEST_HELLO || length == TcpFrames.LONGEST_HELLO)
                && (arrived < length || Memory.getInt(frame + TcpFrames.HEADER_LENGTH) == TcpFrames.REQUEST);
    }

    private void finish() {
        long body = bytes.address + TcpFrames.HELLO_BODY_OFFSET;
        if ((Memory.getByte(body + TcpFrames.KEYED_OFFSET) & 1) == 0) {
            release();
            TcpLane lane = new TcpLane(stack);
            lane.handshake().acceptNumbered(channel, from);
            stack.acceptor.accept(lane);
            return;
        }
        Handshake waiting = port.handshakeFor(Memory.getLong(body + TcpFrames.KEY_OFFSET));
        if (waiting == null) {
            drop("its key is unknown");
        } else {
            release();
            waiting.acceptKeyed(channel, from);
        }
    }

    @Override
    public boolean catchUp() {
        onReady(ByteChannel.READABLE);
        return false;
    }

    @Override
    public void evict(Status reason) {
        drop(reason.detail());
    }

    /** Logs at debug level only, because health checks and port scans end here. */
    private void drop(String reason) {
        if (stack.log.isDebugEnabled()) {
            stack.log.debug("Dropped a connection from " + SocketAddresses.describe(from) + ": " + reason);
        }
        close();
    }

    void close() {
        release();
        channel.close();
    }

    /** Frees everything but the channel. */
    private void release() {
        stack.helloReaders.remove(this);
        stack.pendingAccepts.remove(this);
        channel.deregister();
        stack.pool.give(bytes);
    }
}
