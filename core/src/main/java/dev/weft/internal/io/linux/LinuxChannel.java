package dev.weft.internal.io.linux;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.GatherList;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.InetSockets;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.os.TcpSockets;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connected TCP socket. A read or write is one system call. */
final class LinuxChannel implements ByteChannel, EpollEventLoop.Handler {
    // The scratch memory holds a msghdr, its iovecs, and the value of a socket option.
    private static final int VECTORS = Sockets.MESSAGE_LENGTH;
    private static final int OPTION = VECTORS + GatherList.MOST_RANGES * Sockets.VECTOR_LENGTH;

    private final int socket;
    private final long scratch;
    private @Nullable EpollKey watch;
    private ByteChannel.@Nullable Handler handler;
    private long lastErrno;

    /** @throws WeftException if there is no memory, which closes the socket */
    LinuxChannel(int socket) {
        this.socket = socket;
        try {
            scratch = Scratch.of(OPTION + TcpSockets.INFO_SCRATCH_LENGTH).address();
        } catch (WeftException noMemory) {
            Descriptors.close(socket);
            throw noMemory;
        }
    }

    @Override
    public void register(EventLoop loop, ByteChannel.Handler handler) {
        if (!(loop instanceof EpollEventLoop epoll)) {
            throw new WeftException(Status.UNSUPPORTED.withDetail("that worker cannot serve a Linux socket"));
        }
        long memory = scratch;
        watch = epoll.watch(socket, EpollEventLoop.READABLE, this).owning(owned -> release(owned, memory));
        this.handler = handler;
    }

    @Override
    public void onReady(int events) {
        if (handler != null) {
            handler.onReady(((events & ~EpollEventLoop.WRITABLE) != 0 ? READABLE : 0)
                    | ((events & ~EpollEventLoop.READABLE) != 0 ? WRITABLE : 0));
        }
    }

    @Override
    public boolean setInterest(int events) {
        int mask = ((events & READABLE) != 0 ? EpollEventLoop.READABLE : 0)
                | ((events & WRITABLE) != 0 ? EpollEventLoop.WRITABLE : 0);
        int result = watch == null ? 0 : watch.changeOrSuspend(mask);
        if (result < 0) {
            lastErrno = result;
        }
        return result >= 0;
    }

    @Override
    public void deregister() {
        if (watch != null) {
            watch.forget();
            watch = null;
            handler = null;
        }
    }

    @Override
    public long read(long address, int length) {
        return outcome(Sockets.receive(socket, address, length, 0));
    }

    @Override
    public long read(MemorySegment segment, long offset, int length, long tail, int tailLength) {
        Sockets.putMessage(scratch, vector(0), 2, 0, 0);
        Sockets.putVector(vector(0), segment.address() + offset, length);
        Sockets.putVector(vector(1), tail, tailLength);
        try {
            return outcome(Sockets.receiveMessage(socket, scratch, segment));
        } catch (IllegalStateException | WrongThreadException unusable) {
            return UNUSABLE_SEGMENT;
        }
    }

    @Override
    public long discardInput() {
        return outcome(TcpSockets.discardInput(socket));
    }

    @Override
    public long write(long address, int length) {
        return outcome(Sockets.send(socket, address, length));
    }

    @Override
    public long write(GatherList ranges) {
        Sockets.putMessage(scratch, vector(0), ranges.count(), 0, 0);
        for (int range = 0; range < ranges.count(); range++) {
            Sockets.putVector(vector(range), ranges.address(range), ranges.length(range));
        }
        try {
            return outcome(Sockets.sendMessage(socket, scratch, ranges.segments()));
        } catch (IllegalStateException | WrongThreadException unusable) {
            return UNUSABLE_SEGMENT;
        }
    }

    private long vector(int index) {
        return scratch + VECTORS + (long) index * Sockets.VECTOR_LENGTH;
    }

    /** Translates what a system call returned. */
    private long outcome(long result) {
        if (result > 0) {
            return result;
        }
        return Errno.isTransient(result) ? 0 : failure(result);
    }

    private long failure(long result) {
        lastErrno = result;
        return switch ((int) -result) {
            case 0, Errno.EPIPE -> END_OF_STREAM;
            case Errno.EFAULT -> UNUSABLE_SEGMENT;
            // The kernel reports a lost route only once it has given up waiting.
            case Errno.ETIMEDOUT, Errno.EHOSTUNREACH, Errno.EHOSTDOWN, Errno.ENETUNREACH, Errno.ENETDOWN -> TIMED_OUT;
            default -> FAILED;
        };
    }

    @Override
    public Status lastError(String action) {
        return Errno.status(action, lastErrno);
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return InetSockets.localAddress(socket);
    }

    @Override
    public void shutdownOutput() {
        Sockets.shutDownOutput(socket);
    }

    @Override
    public boolean hasUndeliveredOutput() {
        if (unacknowledgedBytes() <= 0) {
            return false;
        }
        // A socket without a peer has been reset. What was transmitted over loopback has already arrived.
        InetSocketAddress peer = InetSockets.remoteAddress(socket);
        return peer != null && (!peer.getAddress().isLoopbackAddress() || unsentBytes() > 0);
    }

    @Override
    public void close() {
        deregister();
        release(socket, scratch);
    }

    private static void release(int socket, long scratch) {
        // With unread input, the kernel would reset the connection and drop its unsent output.
        TcpSockets.discardInput(socket);
        Descriptors.close(socket);
        Memory.free(scratch);
    }

    @Override
    public void setNagle(boolean enabled) {
        TcpSockets.setNoDelay(socket, !enabled);
    }

    @Override
    public <T> void setOption(SocketOption<T> option, T value) {
        if (option.equals(StandardSocketOptions.SO_SNDBUF)) {
            TcpSockets.setSendBuffer(socket, (Integer) value);
        } else if (option.equals(StandardSocketOptions.SO_RCVBUF)) {
            TcpSockets.setReceiveBuffer(socket, (Integer) value);
        } else if (option.equals(StandardSocketOptions.SO_KEEPALIVE)) {
            TcpSockets.setKeepAlive(socket, (Boolean) value);
        } else if (option.equals(StandardSocketOptions.SO_LINGER)) {
            TcpSockets.setLinger(socket, (Integer) value);
        } else if (option.equals(StandardSocketOptions.TCP_NODELAY)) {
            TcpSockets.setNoDelay(socket, (Boolean) value);
        }
    }

    @Override
    public void acknowledgeNow() {
        TcpSockets.acknowledgeNow(socket, scratch + OPTION);
    }

    @Override
    public void limitBackoff(long nanos) {
        TcpSockets.limitBackoff(socket, TimeUnit.NANOSECONDS.toMillis(nanos));
    }

    @Override
    public int unsentBytes() {
        return TcpSockets.unsent(socket, scratch + OPTION);
    }

    @Override
    public int unacknowledgedBytes() {
        return TcpSockets.unacknowledged(socket, scratch + OPTION);
    }

    @Override
    public long silenceNanos() {
        return TimeUnit.MILLISECONDS.toNanos(TcpSockets.silenceMillis(socket, scratch + OPTION));
    }
}
