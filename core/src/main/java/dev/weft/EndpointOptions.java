package dev.weft;

import java.net.InetSocketAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How an endpoint is made. Immutable. */
public final class EndpointOptions {
    /** UCX's default error mode, loopback allowed, and no limit but the worker's. */
    public static final EndpointOptions DEFAULT = new EndpointOptions(false, true, Long.MAX_VALUE, null, 0);

    private static final long SMALLEST_RECEIVE_LIMIT = 16 * 1024;

    private final boolean peerErrorMode;
    private final boolean loopback;
    private final long receiveLimit;
    private final @Nullable InetSocketAddress localAddress;
    private final long clientId;

    private EndpointOptions(
            boolean peerErrorMode,
            boolean loopback,
            long receiveLimit,
            @Nullable InetSocketAddress localAddress,
            long clientId) {
        this.peerErrorMode = peerErrorMode;
        this.loopback = loopback;
        this.receiveLimit = receiveLimit;
        this.localAddress = localAddress;
        this.clientId = clientId;
    }

    /**
     * Chooses the error mode that a native peer is told, which must equal its own: {@code UCP_ERR_HANDLING_MODE_PEER}
     * or {@code NONE}. Weft handles peer failure either way.
     */
    public EndpointOptions withPeerErrorMode(boolean enabled) {
        return new EndpointOptions(enabled, loopback, receiveLimit, localAddress, clientId);
    }

    /**
     * Chooses whether an endpoint to its own worker is its own peer. If not, such endpoints pair up: the first with the
     * second, the third with the fourth.
     */
    public EndpointOptions withLoopback(boolean enabled) {
        return new EndpointOptions(peerErrorMode, enabled, receiveLimit, localAddress, clientId);
    }

    /**
     * Holds the peer back once about this many of its bytes wait here unreceived, as a socket's receive buffer does.
     *
     * @param bytes at least 16 KiB
     */
    public EndpointOptions withReceiveLimit(long bytes) {
        if (bytes < SMALLEST_RECEIVE_LIMIT) {
            throw new IllegalArgumentException(
                    "a receive limit must be at least " + SMALLEST_RECEIVE_LIMIT + " bytes, not " + bytes);
        }
        return new EndpointOptions(peerErrorMode, loopback, bytes, localAddress, clientId);
    }

    /**
     * Calls a listener from this address; port 0 picks a free one. If it cannot be bound, the endpoint fails, with
     * {@link Status#BUSY} if it is taken. Other ways of connecting ignore it.
     */
    public EndpointOptions withLocalAddress(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("the host name " + address.getHostString() + " is not resolved");
        }
        return new EndpointOptions(peerErrorMode, loopback, receiveLimit, address, clientId);
    }

    /** Sets the id that a listener sees as {@link ConnectionRequest#clientId()}. */
    public EndpointOptions withClientId(long id) {
        return new EndpointOptions(peerErrorMode, loopback, receiveLimit, localAddress, id);
    }

    /** Returns what {@link #withClientId} set, or 0. */
    public long clientId() {
        return clientId;
    }

    /** Returns what {@link #withLocalAddress} set. */
    public Optional<InetSocketAddress> localAddress() {
        return Optional.ofNullable(localAddress);
    }

    /** Returns what {@link #withPeerErrorMode} set. */
    public boolean isPeerErrorMode() {
        return peerErrorMode;
    }

    /** Returns what {@link #withLoopback} set. */
    public boolean isLoopback() {
        return loopback;
    }

    /** Returns what {@link #withReceiveLimit} set. */
    public long receiveLimit() {
        return receiveLimit;
    }
}
