package dev.weft;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Options for connecting or accepting an endpoint. Immutable. */
public final class EndpointOptions {
    /** UCX's default error mode, loopback allowed, and no receive limit other than the worker's. */
    public static final EndpointOptions DEFAULT = new EndpointOptions(false, true, Long.MAX_VALUE, null, 0, null);

    private static final long MIN_RECEIVE_LIMIT = 16 * 1024;

    private final boolean peerErrorMode;
    private final boolean loopback;
    private final long receiveLimit;
    private final @Nullable InetSocketAddress localAddress;
    private final long clientId;
    private final @Nullable Duration resumeTimeout;

    private EndpointOptions(
            boolean peerErrorMode,
            boolean loopback,
            long receiveLimit,
            @Nullable InetSocketAddress localAddress,
            long clientId,
            @Nullable Duration resumeTimeout) {
        this.resumeTimeout = resumeTimeout;
        this.peerErrorMode = peerErrorMode;
        this.loopback = loopback;
        this.receiveLimit = receiveLimit;
        this.localAddress = localAddress;
        this.clientId = clientId;
    }

    /**
     * Chooses the error handling mode that is sent to a native UCX peer: {@code UCP_ERR_HANDLING_MODE_PEER} if enabled,
     * and otherwise {@code NONE}. It must equal the peer's own mode. Weft handles peer failure in either mode.
     */
    public EndpointOptions withPeerErrorMode(boolean enabled) {
        return new EndpointOptions(enabled, loopback, receiveLimit, localAddress, clientId, resumeTimeout);
    }

    /**
     * Chooses whether an endpoint that connects to its own worker is connected to itself. If not, such endpoints form
     * pairs: the first with the second, the third with the fourth, and so on.
     */
    public EndpointOptions withLoopback(boolean enabled) {
        return new EndpointOptions(peerErrorMode, enabled, receiveLimit, localAddress, clientId, resumeTimeout);
    }

    /**
     * Makes the peer's sends wait once about this many of its bytes have arrived and not been received, as a socket's
     * receive buffer does.
     *
     * @param bytes at least 16 KiB
     */
    public EndpointOptions withReceiveLimit(long bytes) {
        if (bytes < MIN_RECEIVE_LIMIT) {
            throw new IllegalArgumentException(
                    "a receive limit must be at least " + MIN_RECEIVE_LIMIT + " bytes, not " + bytes);
        }
        return new EndpointOptions(peerErrorMode, loopback, bytes, localAddress, clientId, resumeTimeout);
    }

    /**
     * Binds to this local address when connecting to a listener; port 0 picks a free port. If the address cannot be
     * bound, the endpoint fails, with {@link Status#BUSY} if it is in use. Other ways of connecting ignore this option.
     */
    public EndpointOptions withLocalAddress(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("the host name " + address.getHostString() + " is not resolved");
        }
        return new EndpointOptions(peerErrorMode, loopback, receiveLimit, address, clientId, resumeTimeout);
    }

    /** Sets the id that a listener sees as {@link ConnectionRequest#clientId()}. */
    public EndpointOptions withClientId(long id) {
        return new EndpointOptions(peerErrorMode, loopback, receiveLimit, localAddress, id, resumeTimeout);
    }

    /**
     * Sets how long the endpoint survives the loss of its last lane, in place of {@code WEFT_RESUME_TIMEOUT}. Zero turns that
     * off. Both ends must ask for it. If a peer has connected by worker address first, the setting has applied already.
     */
    public EndpointOptions withResumeTimeout(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("a resume timeout cannot be negative: " + timeout);
        }
        return new EndpointOptions(peerErrorMode, loopback, receiveLimit, localAddress, clientId, timeout);
    }

    /** Returns what {@link #withResumeTimeout} set. */
    public Optional<Duration> resumeTimeout() {
        return Optional.ofNullable(resumeTimeout);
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
