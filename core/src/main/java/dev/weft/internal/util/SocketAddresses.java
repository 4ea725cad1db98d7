package dev.weft.internal.util;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * IP addresses as text, and in the layout of Linux's {@code sockaddr}, which UCX also sends on the wire.
 *
 * <pre>
 * sockaddr_in    family (2) | port (2) | address (4) | zero (8)
 * sockaddr_in6   family (2) | port (2) | flow (4)    | address (16) | scope (4)
 * </pre>
 */
public final class SocketAddresses {
    public static final int AF_INET = 2;
    public static final int AF_INET6 = 10;
    public static final int IPV4_LENGTH = 16;
    public static final int IPV6_LENGTH = 28;

    private SocketAddresses() {}

    public static int family(InetAddress address) {
        return address instanceof Inet6Address ? AF_INET6 : AF_INET;
    }

    /** Returns the {@code sockaddr} of an address. */
    public static byte[] encode(InetSocketAddress address) {
        InetAddress host = address.getAddress();
        ByteBuffer bytes = ByteBuffer.allocate(host instanceof Inet6Address ? IPV6_LENGTH : IPV4_LENGTH)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putShort((short) family(host))
                .putShort(Short.reverseBytes((short) address.getPort()));
        if (host instanceof Inet6Address scoped) {
            bytes.putInt(0).put(host.getAddress()).putInt(scoped.getScopeId());
        } else {
            bytes.put(host.getAddress());
        }
        return bytes.array();
    }

    /** Makes an address from 4 or 16 bytes. An IPv4-mapped IPv6 address comes back as IPv4. */
    public static InetAddress address(byte[] bytes, int scope) {
        try {
            return scope == 0 ? InetAddress.getByAddress(bytes) : Inet6Address.getByAddress(null, bytes, scope);
        } catch (UnknownHostException wrongLength) {
            throw new IllegalArgumentException("an IP address has 4 or 16 bytes, not " + bytes.length, wrongLength);
        }
    }

    /** Returns {@code 10.0.0.2:4711} or {@code [::1]:4711}, and never looks a name up. */
    public static String describe(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        if (address.getAddress() instanceof Inet6Address) {
            // The JDK never shortens a run of zero groups.
            host = "[" + host.replaceFirst("(^|:)0(:0)+(:|$)", "::") + "]";
        }
        return host + ":" + address.getPort();
    }
}
