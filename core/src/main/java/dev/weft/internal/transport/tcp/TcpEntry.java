package dev.weft.internal.transport.tcp;

import dev.weft.internal.io.HostIdentity;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A tcp entry of a worker's address.
 *
 * <pre>
 * device     0 (1) | family (1) | IP address (4 or 16)
 *  loopback  1 (1) | family (1) | host (8) | namespace (8; 4 from UCX 1.22)
 * port       big-endian (2)
 * </pre>
 *
 * @param owner whose loopback interface it is on, or null if it is on another
 */
record TcpEntry(InetSocketAddress address, @Nullable HostIdentity owner) {
    static final int CHECKSUM = TransportAddress.checksum(TcpStack.NAME);

    private static final int LOOPBACK = 1;
    private static final int PREFIX_LENGTH = 2;

    static TransportAddress encode(InetSocketAddress address, HostIdentity identity) {
        InetAddress host = address.getAddress();
        boolean loopback = host.isLoopbackAddress();
        ByteBuffer device = ByteBuffer.allocate(PREFIX_LENGTH + (loopback ? 2 * Long.BYTES : host.getAddress().length))
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) (loopback ? LOOPBACK : 0))
                .put((byte) SocketAddresses.family(host));
        if (loopback) {
            device.putLong(identity.host()).putInt(identity.namespace());
        } else {
            device.put(host.getAddress());
        }
        byte[] port = {(byte) (address.getPort() >> Byte.SIZE), (byte) address.getPort()};
        return new TransportAddress(CHECKSUM, device.array(), port);
    }

    /** Reads the port at the start of an interface address or an endpoint address, or returns 0 if there is none. */
    static int port(byte[] bytes) {
        return bytes.length < Short.BYTES ? 0 : (bytes[0] & 0xFF) << Byte.SIZE | (bytes[1] & 0xFF);
    }

    /** Returns null if the entry is damaged. */
    static @Nullable TcpEntry decode(byte[] device, int port) {
        int family = device.length < PREFIX_LENGTH ? 0 : device[1];
        if (port == 0 || (family != SocketAddresses.AF_INET && family != SocketAddresses.AF_INET6)) {
            return null;
        }
        byte[] host = new byte[family == SocketAddresses.AF_INET ? 4 : 16];
        ByteBuffer rest = ByteBuffer.wrap(device).order(ByteOrder.LITTLE_ENDIAN).position(PREFIX_LENGTH);
        if ((device[0] & LOOPBACK) != 0) {
            HostIdentity owner = readIdentity(rest);
            host[0] = (byte) (family == SocketAddresses.AF_INET ? 127 : 0);
            host[host.length - 1] = 1;
            return owner == null
                    ? null
                    : new TcpEntry(new InetSocketAddress(SocketAddresses.address(host, 0), port), owner);
        }
        if (rest.remaining() < host.length) {
            return null;
        }
        rest.get(host);
        InetAddress address = SocketAddresses.address(host, 0);
        return address.isAnyLocalAddress() || address.isMulticastAddress()
                ? null
                : new TcpEntry(new InetSocketAddress(address, port), null);
    }

    private static @Nullable HostIdentity readIdentity(ByteBuffer bytes) {
        if (bytes.remaining() < Long.BYTES) {
            return null;
        }
        long host = bytes.getLong();
        if (host >= 0) {
            return new HostIdentity(host, 0);
        }
        return bytes.remaining() < Integer.BYTES ? null : new HostIdentity(host, bytes.getInt());
    }
}
