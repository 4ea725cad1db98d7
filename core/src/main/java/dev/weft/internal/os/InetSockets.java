package dev.weft.internal.os;

import dev.weft.WeftException;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.util.SocketAddresses;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The socket calls that take or give an IP address. A failure is a negated {@link Errno}. */
public final class InetSockets {
    private static final int LONGEST_ADDRESS = SocketAddresses.IPV6_LENGTH;

    private static final MemorySegment GETSOCKNAME = Libc.function("getsockname");
    private static final MemorySegment GETPEERNAME = Libc.function("getpeername");

    private InetSockets() {}

    public static int bind(int socket, InetSocketAddress address) {
        try (Scratch scratch = Scratch.of(LONGEST_ADDRESS)) {
            return Sockets.bind(socket, scratch.address(), put(scratch.address(), address));
        }
    }

    public static int connect(int socket, InetSocketAddress address) {
        try (Scratch scratch = Scratch.of(LONGEST_ADDRESS)) {
            return Sockets.connect(socket, scratch.address(), put(scratch.address(), address));
        }
    }

    public static @Nullable InetSocketAddress localAddress(int socket) {
        return name(GETSOCKNAME, socket);
    }

    /** Returns null if the socket is not connected, or no longer. */
    public static @Nullable InetSocketAddress remoteAddress(int socket) {
        return name(GETPEERNAME, socket);
    }

    /** Returns the address from which the kernel would reach a target, or null if it has no route. Nothing is sent. */
    public static @Nullable InetAddress sourceFor(InetSocketAddress target) {
        int socket = Sockets.open(SocketAddresses.family(target.getAddress()), Sockets.SOCK_DGRAM);
        if (socket == -Errno.EAFNOSUPPORT) {
            return null;
        }
        if (socket < 0) {
            throw new WeftException(Errno.status("cannot look up a route", socket));
        }
        InetSocketAddress source = connect(socket, target) == 0 ? localAddress(socket) : null;
        Descriptors.close(socket);
        return source == null ? null : source.getAddress();
    }

    /** Writes a {@code sockaddr} and returns its length. */
    private static int put(long target, InetSocketAddress address) {
        byte[] bytes = SocketAddresses.encode(address);
        Memory.putBytes(target, bytes);
        return bytes.length;
    }

    /** Reads a {@code sockaddr}, or returns null if it is of another family. */
    static @Nullable InetSocketAddress get(long source) {
        InetAddress host = switch (Memory.getShort(source)) {
            case SocketAddresses.AF_INET -> SocketAddresses.address(Memory.getBytes(source + 4, 4), 0);
            case SocketAddresses.AF_INET6 ->
                SocketAddresses.address(Memory.getBytes(source + 8, 16), Memory.getInt(source + 24));
            default -> null;
        };
        int port = Memory.getByte(source + 2) << Byte.SIZE | Memory.getByte(source + 3);
        return host == null ? null : new InetSocketAddress(host, port);
    }

    private static @Nullable InetSocketAddress name(MemorySegment function, int socket) {
        try (Scratch scratch = Scratch.of(LONGEST_ADDRESS + Integer.BYTES)) {
            long length = scratch.address() + LONGEST_ADDRESS;
            Memory.putInt(length, LONGEST_ADDRESS);
            return Libc.callInt(function, socket, scratch.address(), length, 0, 0) < 0 ? null : get(scratch.address());
        }
    }
}
