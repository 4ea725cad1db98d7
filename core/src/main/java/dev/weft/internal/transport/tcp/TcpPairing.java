package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.HostIdentity;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.SocketPairing;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Arranges a {@linkplain Handshake keyed} socket. Each side publishes {@code port (2, big-endian) | key (8)}, and the
 * side with the lower address connects.
 */
final class TcpPairing implements SocketPairing {
    private static final int ENDPOINT_LENGTH = Short.BYTES + Long.BYTES;

    private final TcpLane lane;
    private final DataPort port;
    private final HostIdentity identity;
    private final InetSocketAddress local;
    private final long key;
    private int peerPort;
    private long peerKey;

    TcpPairing(TcpStack stack, DataPort port) {
        lane = new TcpLane(stack);
        this.port = port;
        identity = stack.host.identity();
        local = port.address();
        key = lane.handshake().offerKey(port);
    }

    @Override
    public TransportAddress address() {
        return TcpEntry.encode(local, identity);
    }

    @Override
    public byte[] endpointAddress() {
        return ByteBuffer.allocate(ENDPOINT_LENGTH)
                .putShort((short) local.getPort())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(key)
                .array();
    }

    @Override
    public Lane lane() {
        return lane;
    }

    @Override
    public void connect(TransportAddress peer, byte[] peerEndpoint, InetAddress host) {
        if (peerEndpoint.length != ENDPOINT_LENGTH || TcpEntry.port(peerEndpoint) == 0) {
            throw new WeftException(Status.PROTOCOL_ERROR.withDetail("the peer's tcp endpoint address is damaged"));
        }
        if (!identity.isKnown() && local.getAddress().isLoopbackAddress()) {
            throw new WeftException(
                    Status.UNREACHABLE.withDetail("native UCX uses loopback only with a peer that knows the"
                            + " kernel's boot id, which this process cannot read; use another address of this host"));
        }
        port.keep();
        peerPort = TcpEntry.port(peerEndpoint);
        peerKey = keyOf(peerEndpoint);
        if (!lane.handshake().isKeyOnOffer()) {
            return;
        }
        InetSocketAddress target = new InetSocketAddress(locate(peer.device(), host), peerPort);
        if (shouldConnect(target)) {
            lane.handshake().connectKeyed(target, peerKey, local);
        } else {
            lane.handshake().await(target);
        }
    }

    /** Once native UCX has connected, it publishes the key that it connected with, which is ours. */
    @Override
    public boolean isKeptBy(byte[] peerEndpoint) {
        return peerEndpoint.length == ENDPOINT_LENGTH
                && peerPort != 0
                && TcpEntry.port(peerEndpoint) == peerPort
                && (keyOf(peerEndpoint) == peerKey || keyOf(peerEndpoint) == key);
    }

    private InetAddress locate(byte[] device, InetAddress host) {
        InetAddress address = host;
        if (device.length > 0) {
            TcpEntry entry = TcpEntry.decode(device, peerPort);
            if (entry == null) {
                throw new WeftException(Status.PROTOCOL_ERROR.withDetail("the peer's tcp device address is damaged"));
            }
            HostIdentity owner = entry.owner();
            if (owner != null && owner.isKnown() && identity.isKnown() && !owner.isSameAs(identity)) {
                throw new WeftException(Status.UNREACHABLE.withDetail(
                        "the peer offers the loopback of another host or network namespace"));
            }
            // Prefer the control connection's form of the address, which has the IPv6 scope.
            address = entry.address().getAddress().equals(host)
                    ? host
                    : entry.address().getAddress();
        }
        if (SocketAddresses.family(address) != SocketAddresses.family(local.getAddress())) {
            throw new WeftException(Status.UNREACHABLE.withDetail("the peer's " + address.getHostAddress()
                    + " is not of the same family as our " + local.getAddress().getHostAddress()));
        }
        return address;
    }

    /** The keys decide only if a worker pairs with itself. */
    private boolean shouldConnect(InetSocketAddress target) {
        int order = Arrays.compareUnsigned(
                local.getAddress().getAddress(), target.getAddress().getAddress());
        if (order == 0) {
            order = Integer.compare(local.getPort(), target.getPort());
        }
        return order == 0 ? key < peerKey : order < 0;
    }

    private static long keyOf(byte[] endpoint) {
        return ByteBuffer.wrap(endpoint).order(ByteOrder.LITTLE_ENDIAN).getLong(Short.BYTES);
    }
}
