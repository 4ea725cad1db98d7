package dev.weft.internal.os;

import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** TCP's options, and what the kernel knows of a connection. An option that a kernel lacks is ignored. */
public final class TcpSockets {
    /** The memory that {@link #silenceMillis} needs. */
    public static final int INFO_SCRATCH_LENGTH = 64;

    private static final int IPPROTO_TCP = 6;
    private static final int IPPROTO_IPV6 = 41;
    private static final int IPV6_V6ONLY = 26;
    private static final int SO_REUSEADDR = 2;
    private static final int SO_SNDBUF = 7;
    private static final int SO_RCVBUF = 8;
    private static final int SO_KEEPALIVE = 9;
    private static final int SO_LINGER = 13;
    private static final int TCP_NODELAY = 1;
    private static final int TCP_KEEPIDLE = 4;
    private static final int TCP_KEEPINTVL = 5;
    private static final int TCP_KEEPCNT = 6;
    private static final int TCP_INFO = 11;
    private static final int TCP_QUICKACK = 12;
    private static final int TCP_CONGESTION = 13;
    private static final int TCP_RTO_MAX_MS = 44;
    private static final int SIOCOUTQ = 0x5411;
    private static final int SIOCOUTQNSD = 0x894B;
    private static final int INFO_RETRANSMITS = 2;
    private static final int INFO_PROBES = 3;
    private static final int INFO_LAST_DATA_RECEIVED = 52;
    private static final int INFO_LAST_ACK_RECEIVED = 56;
    private static final int INFO_LENGTH = 60;
    private static final int DISCARD_LENGTH = 1 << 26;
    private static final MemorySegment IOCTL = Libc.function("ioctl");

    private TcpSockets() {}

    public static void setNoDelay(int socket, boolean enabled) {
        Sockets.setOption(socket, IPPROTO_TCP, TCP_NODELAY, enabled ? 1 : 0);
    }

    /** Sends the acknowledgement that the kernel is delaying, if all input has been read, and has it delay the next. */
    public static void acknowledgeNow(int socket, long scratch) {
        Sockets.setOption(socket, IPPROTO_TCP, TCP_QUICKACK, 1, scratch);
        Sockets.setOption(socket, IPPROTO_TCP, TCP_QUICKACK, 0, scratch);
    }

    public static void reuseAddress(int socket) {
        Sockets.setOption(socket, Sockets.SOL_SOCKET, SO_REUSEADDR, 1);
    }

    /** Lets an IPv6 socket that is bound to {@code ::} take IPv4 clients too, whatever the host's default. */
    public static void acceptBothFamilies(int socket) {
        Sockets.setOption(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    }

    public static void setSendBuffer(int socket, int length) {
        Sockets.setOption(socket, Sockets.SOL_SOCKET, SO_SNDBUF, length);
    }

    public static void setReceiveBuffer(int socket, int length) {
        Sockets.setOption(socket, Sockets.SOL_SOCKET, SO_RCVBUF, length);
    }

    public static void keepAlive(int socket, int idleSeconds, int intervalSeconds, int count) {
        Sockets.setOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, idleSeconds);
        Sockets.setOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, intervalSeconds);
        Sockets.setOption(socket, IPPROTO_TCP, TCP_KEEPCNT, count);
        setKeepAlive(socket, true);
    }

    public static void setKeepAlive(int socket, boolean enabled) {
        Sockets.setOption(socket, Sockets.SOL_SOCKET, SO_KEEPALIVE, enabled ? 1 : 0);
    }

    /** With 0 seconds, closing resets the connection. A negative number restores the default. */
    public static void setLinger(int socket, int seconds) {
        ByteBuffer linger = ByteBuffer.allocate(2 * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        linger.putInt(seconds < 0 ? 0 : 1).putInt(Math.max(0, seconds));
        Sockets.setOption(socket, Sockets.SOL_SOCKET, SO_LINGER, linger.array());
    }

    /** Bounds the time between retransmissions and window probes, from Linux 6.15. The kernel takes 1 to 120 s. */
    public static void limitBackoff(int socket, long millis) {
        Sockets.setOption(socket, IPPROTO_TCP, TCP_RTO_MAX_MS, Math.clamp(millis, 1_000, 120_000));
    }

    /** Picks Reno, which every process may use and which never paces its output. */
    public static void disablePacing(int socket) {
        Sockets.setOption(socket, IPPROTO_TCP, TCP_CONGESTION, "reno".getBytes(StandardCharsets.US_ASCII));
    }

    /** Returns how many written bytes the peer's host has not acknowledged, or a negated errno. */
    public static int unacknowledged(int socket, long scratch) {
        return count(socket, SIOCOUTQ, scratch);
    }

    /** Returns how many written bytes have not been transmitted even once, or a negated errno. */
    public static int unsent(int socket, long scratch) {
        return count(socket, SIOCOUTQNSD, scratch);
    }

    /**
     * Returns how long the peer's host has been silent, if it has left several transmissions or probes unanswered; or
     * else -1. A host whose process does not read still answers probes.
     */
    public static long silenceMillis(int socket, long scratch) {
        if (Sockets.getOption(socket, IPPROTO_TCP, TCP_INFO, scratch, INFO_LENGTH) < INFO_LENGTH
                || (Memory.getByte(scratch + INFO_RETRANSMITS) < 2 && Memory.getByte(scratch + INFO_PROBES) < 3)) {
            return -1;
        }
        return Math.min(
                Integer.toUnsignedLong(Memory.getInt(scratch + INFO_LAST_DATA_RECEIVED)),
                Integer.toUnsignedLong(Memory.getInt(scratch + INFO_LAST_ACK_RECEIVED)));
    }

    /** Drops the input that has arrived, without copying it, and returns what {@code recv} does. */
    public static long discardInput(int socket) {
        return Sockets.receive(socket, 0, DISCARD_LENGTH, Sockets.MSG_TRUNC);
    }

    private static int count(int socket, int request, long scratch) {
        int result = Libc.callInt(IOCTL, socket, request, scratch, 0, 0);
        return result < 0 ? result : Memory.getInt(scratch);
    }
}
