package dev.weft.internal.io.nio;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.GatherList;
import dev.weft.internal.io.Resources;
import dev.weft.internal.memory.BufferViews;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.memory.Scratch;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A connected {@link SocketChannel}. */
final class NioChannel implements ByteChannel, IntConsumer {
    private static final int DISCARD_STEP = 16 * 1024;

    /** More than a socket holds, so that only a peer which keeps sending is left with unread input. */
    private static final int MOST_DISCARDED = 32 << 20;

    private final SocketChannel socket;
    private ChannelSelector.@Nullable Key key;
    private Resources.@Nullable Entry ownership;
    private ByteChannel.@Nullable Handler handler;

    /** Those of the loop, while it is registered. */
    private @Nullable BufferViews views;

    private @Nullable IOException lastFailure;
    private boolean hasWritten;
    private boolean inputEnded;
    private boolean resetsOnClose;

    NioChannel(SocketChannel socket) {
        this.socket = socket;
    }

    @Override
    public void register(EventLoop loop, ByteChannel.Handler handler) {
        if (!(loop instanceof NioEventLoop nio)) {
            throw new WeftException(Status.UNSUPPORTED.withDetail("that worker cannot serve a socket of the JDK"));
        }
        SocketChannel owned = socket;
        key = nio.selector.watch(owned, this);
        key.setInterest(SelectionKey.OP_READ);
        ownership = nio.resources().add(() -> NioErrors.closeQuietly(owned));
        views = nio.views;
        this.handler = handler;
    }

    @Override
    public void accept(int operations) {
        if (handler != null) {
            handler.onReady(((operations & SelectionKey.OP_READ) != 0 ? READABLE : 0)
                    | ((operations & SelectionKey.OP_WRITE) != 0 ? WRITABLE : 0));
        }
    }

    @Override
    public boolean setInterest(int events) {
        if (key != null) {
            key.setInterest(((events & READABLE) != 0 ? SelectionKey.OP_READ : 0)
                    | ((events & WRITABLE) != 0 ? SelectionKey.OP_WRITE : 0));
        }
        return true;
    }

    @Override
    public void deregister() {
        if (key != null && ownership != null) {
            key.release();
            ownership.forget();
        }
        key = null;
        ownership = null;
        handler = null;
        views = null;
    }

    private ByteBuffer view(long address, int length) {
        return views != null && length <= BufferViews.LONGEST
                ? views.view(address, length)
                : Memory.slice(address, length).asByteBuffer();
    }

    @Override
    public long read(long address, int length) {
        try {
            return afterRead(socket.read(view(address, length)));
        } catch (IOException broken) {
            return fail(broken);
        }
    }

    @Override
    public long read(MemorySegment segment, long offset, int length, long tail, int tailLength) {
        try {
            ByteBuffer target = segment.asSlice(offset, length).asByteBuffer();
            return afterRead(
                    tailLength == 0
                            ? socket.read(target)
                            : socket.read(new ByteBuffer[] {target, view(tail, tailLength)}));
        } catch (IllegalStateException | WrongThreadException unusable) {
            return UNUSABLE_SEGMENT;
        } catch (IOException broken) {
            return isCutOff(segment, offset + length) ? UNUSABLE_SEGMENT : fail(broken);
        }
    }

    private long afterRead(long count) {
        inputEnded |= count < 0;
        return count < 0 ? END_OF_STREAM : count;
    }

    @Override
    public long discardInput() {
        try (Scratch room = Scratch.of(DISCARD_STEP)) {
            long total = 0;
            long count;
            do {
                count = read(room.address(), DISCARD_STEP);
                total += Math.max(0, count);
            } while (count == DISCARD_STEP && total < MOST_DISCARDED);
            return total > 0 ? total : count;
        } catch (WeftException noMemory) {
            return fail(new IOException(noMemory));
        }
    }

    @Override
    public long write(long address, int length) {
        hasWritten = true;
        try {
            return socket.write(view(address, length));
        } catch (IOException broken) {
            return fail(broken);
        }
    }

    @Override
    public long write(GatherList ranges) {
        hasWritten = true;
        ByteBuffer[] buffers = new ByteBuffer[ranges.count()];
        try {
            for (int range = 0; range < buffers.length; range++) {
                MemorySegment segment = ranges.segment(range);
                buffers[range] = (segment == null
                                ? Memory.slice(ranges.offset(range), ranges.length(range))
                                : segment.asSlice(ranges.offset(range), ranges.length(range)))
                        .asByteBuffer();
            }
            return socket.write(buffers);
        } catch (IllegalStateException | WrongThreadException unusable) {
            return UNUSABLE_SEGMENT;
        } catch (IOException broken) {
            for (int range = 0; range < buffers.length; range++) {
                MemorySegment segment = ranges.segment(range);
                if (segment != null && isCutOff(segment, ranges.offset(range) + ranges.length(range))) {
                    return UNUSABLE_SEGMENT;
                }
            }
            return fail(broken);
        }
    }

    /** Tells whether a file has shrunk under its mapping, which the JDK reports like any failure of the socket. */
    private static boolean isCutOff(MemorySegment segment, long end) {
        if (!segment.isMapped() || end == 0) {
            return false;
        }
        try (Scratch probe = Scratch.of(1)) {
            return !Payload.read(segment, end - 1, probe.address(), 1);
        }
    }

    private long fail(IOException failure) {
        lastFailure = failure;
        inputEnded = true;
        return NioErrors.isSilence(failure) ? TIMED_OUT : FAILED;
    }

    @Override
    public Status lastError(String action) {
        return lastFailure == null ? Status.IO_ERROR.withDetail(action) : NioErrors.ofTransfer(action, lastFailure);
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        try {
            return (InetSocketAddress) socket.getLocalAddress();
        } catch (IOException closed) {
            return null;
        }
    }

    @Override
    public void shutdownOutput() {
        try {
            socket.shutdownOutput();
        } catch (IOException broken) {
            lastFailure = broken;
        }
    }

    /** The JDK cannot ask the system, so only the end of the peer's own stream shows that nothing more can come. */
    @Override
    public boolean hasUndeliveredOutput() {
        return hasWritten && !inputEnded;
    }

    @Override
    public void setNagle(boolean enabled) {
        setOption(StandardSocketOptions.TCP_NODELAY, !enabled);
    }

    @Override
    public <T> void setOption(SocketOption<T> option, T value) {
        if (option.equals(StandardSocketOptions.SO_LINGER)) {
            resetsOnClose = Integer.valueOf(0).equals(value);
        }
        try {
            socket.setOption(option, value);
        } catch (IOException broken) {
            lastFailure = broken;
        }
    }

    @Override
    public void close() {
        deregister();
        if (!resetsOnClose) {
            discardInput();
            // The socket stays open until its selector's next turn, but the peer should learn of the end now.
            shutdownOutput();
        }
        NioErrors.closeQuietly(socket);
    }
}
