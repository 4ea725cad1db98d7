package dev.weft.internal.os;

import dev.weft.WeftException;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/**
 * The socket calls that take or give an IP address. A failure is a negated {@link Errno}.
 *
 * <pre>
 * sockaddr_in    family (2) | port (2) | address (4) | zero (8)
 * sockaddr_in6   family (2) | port (2) | flow (4)    | address (16) | scope (4)
 * </pre>
 */
public final class InetSockets {
    public static final int IPV4_LENGTH = 16;
    public static final int IPV6_LENGTH = 28;

    private static final MemorySegment GETSOCKNAME = Libc.function("getsockname");
    private static final MemorySegment GETPEERNAME = Libc.function("getpeername");

    private InetSockets() {}

    public static int family(InetAddress address) {
        return address instanceof Inet6Address ? Sockets.AF_INET6 : Sockets.AF_INET;
    }

    public static int bind(int socket, InetSocketAddress address) {
        try (Scratch scratch = Scratch.of(IPV6_LENGTH)) {
            return Sockets.bind(socket, scratch.address(), put(scratch.address(), address));
        }
    }

    public static int connect(int socket, InetSocketAddress address) {
        try (Scratch scratch = Scratch.of(IPV6_LENGTH)) {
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
        int socket = Sockets.open(family(target.getAddress()), Sockets.SOCK_DGRAM);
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
    public static int put(long target, InetSocketAddress address) {
        InetAddress host = address.getAddress();
        Memory.putShort(target, family(host));
        Memory.putShort(target + 2, Short.reverseBytes((short) address.getPort()));
        if (host instanceof Inet6Address scoped) {
            Memory.putInt(target + 4, 0);
            Memory.putBytes(target + 8, host.getAddress());
            Memory.putInt(target + 24, scoped.getScopeId());
            return IPV6_LENGTH;
        }
        Memory.putBytes(target + 4, host.getAddress());
        Memory.putLong(target + 8, 0);
        return IPV4_LENGTH;
    }

    /** Makes an address from 4 or 16 bytes. One that maps IPv4 into IPv6 comes back as IPv4. */
    public static InetAddress address(byte[] bytes, int scope) {
        try {
            return scope == 0 ? InetAddress.getByAddress(bytes) : Inet6Address.getByAddress(null, bytes, scope);
        } catch (UnknownHostException wrongLength) {
            throw new IllegalArgumentException("an IP address has 4 or 16 bytes, not " + bytes.length, wrongLength);
        }
    }

    /** Reads a {@code sockaddr}, or returns null if it is of another family. */
    static @Nullable InetSocketAddress get(long source) {
        InetAddress host = switch (Memory.getShort(source)) {
            case Sockets.AF_INET -> address(Memory.getBytes(source + 4, 4), 0);
            case Sockets.AF_INET6 -> address(Memory.getBytes(source + 8, 16), Memory.getInt(source + 24));
            default -> null;
        };
        int port = Memory.getByte(source + 2) << Byte.SIZE | Memory.getByte(source + 3);
        return host == null ? null : new InetSocketAddress(host, port);
    }

    private static @Nullable InetSocketAddress name(MemorySegment function, int socket) {
        try (Scratch scratch = Scratch.of(IPV6_LENGTH + Integer.BYTES)) {
            long length = scratch.address() + IPV6_LENGTH;
            Memory.putInt(length, IPV6_LENGTH);
            return Libc.callInt(function, socket, scratch.address(), length, 0, 0) < 0 ? null : get(scratch.address());
        }
    }
}
