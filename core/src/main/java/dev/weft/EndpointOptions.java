package dev.weft;

import java.lang.invoke.VarHandle;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Options for connecting or accepting an endpoint. Immutable. */
public final class EndpointOptions {
    /** UCX's default error mode, loopback allowed, and no receive limit other than the worker's. */
    public static final EndpointOptions DEFAULT = new EndpointOptions();

    private static final long MIN_RECEIVE_LIMIT = 16 * 1024;

    private boolean peerErrorMode;
    private boolean loopback = true;
    private long receiveLimit = Long.MAX_VALUE;
    private @Nullable InetSocketAddress localAddress;
    private long clientId;
    private @Nullable Duration resumeTimeout;
    private @Nullable Duration livenessTimeout;
    private long lowWaterMark = 4 << 20;
    private long highWaterMark = 8 << 20;

    private EndpointOptions() {}

    /** Only a new copy is ever changed, before any other code has it. */
    private EndpointOptions with(Consumer<EndpointOptions> change) {
        EndpointOptions copy = new EndpointOptions();
        copy.peerErrorMode = peerErrorMode;
        copy.loopback = loopback;
        copy.receiveLimit = receiveLimit;
        copy.localAddress = localAddress;
        copy.clientId = clientId;
        copy.resumeTimeout = resumeTimeout;
        copy.livenessTimeout = livenessTimeout;
        copy.lowWaterMark = lowWaterMark;
        copy.highWaterMark = highWaterMark;
        change.accept(copy);
        // This publishes it as final fields would.
        VarHandle.releaseFence();
        return copy;
    }

    /**
     * Chooses the error handling mode that is sent to a native UCX peer: {@code UCP_ERR_HANDLING_MODE_PEER} if enabled,
     * and otherwise {@code NONE}. It must equal the peer's own mode. Weft handles peer failure in either mode.
     */
    public EndpointOptions withPeerErrorMode(boolean enabled) {
        return with(copy -> copy.peerErrorMode = enabled);
    }

    /**
     * Chooses whether an endpoint that connects to its own worker is connected to itself. If not, such endpoints form
     * pairs: the first with the second, the third with the fourth, and so on.
     */
    public EndpointOptions withLoopback(boolean enabled) {
        return with(copy -> copy.loopback = enabled);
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
        return with(copy -> copy.receiveLimit = bytes);
    }

    /**
     * Binds to this local address when connecting to a listener; port 0 picks a free port. If the address cannot be
     * bound, the endpoint fails, with {@link Status#BUSY} if it is in use. Other ways of connecting ignore this option.
     */
    public EndpointOptions withLocalAddress(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("the host name " + address.getHostString() + " is not resolved");
        }
        return with(copy -> copy.localAddress = address);
    }

    /** Sets the id that a listener sees as {@link ConnectionRequest#clientId()}. */
    public EndpointOptions withClientId(long id) {
        return with(copy -> copy.clientId = id);
    }

    /**
     * Sets how long the endpoint survives the loss of its last lane, in place of {@code WEFT_RESUME_TIMEOUT}. Zero turns that
     * off. Both ends must ask for it. If a peer has connected by worker address first, the setting has applied already.
     */
    public EndpointOptions withResumeTimeout(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("a resume timeout cannot be negative: " + timeout);
        }
        return with(copy -> copy.resumeTimeout = timeout);
    }

    /**
     * Sets how long the peer's worker may make no progress before the endpoint fails with {@link Status#PEER_TIMED_OUT}, in place
     * of {@code WEFT_LIVENESS_TIMEOUT}. It counts once the endpoint is connected, and the failure comes up to a quarter of it later.
     * The peer proves its progress by heartbeats, with no setting of its own. Native UCX and release 1 cannot, so with them the
     * endpoint fails with {@link Status#UNSUPPORTED}.
     *
     * @param timeout at least 1 ms
     */
    public EndpointOptions withLivenessTimeout(Duration timeout) {
        if (timeout.compareTo(Duration.ofMillis(1)) < 0) {
            throw new IllegalArgumentException("a liveness timeout must be at least 1 ms, not " + timeout);
        }
        return with(copy -> copy.livenessTimeout = timeout);
    }

    /**
     * Sets the marks of {@link Endpoint#isWritable()}, by default 4 and 8 MiB. An unfinished send or put counts as its length and
     * 64 bytes more.
     */
    public EndpointOptions withWaterMarks(long low, long high) {
        if (low < 0 || high < low) {
            throw new IllegalArgumentException("water marks must be 0 <= low <= high, not " + low + " and " + high);
        }
        return with(copy -> {
            copy.lowWaterMark = low;
            copy.highWaterMark = high;
        });
    }

    /** Returns what {@link #withLivenessTimeout} set. */
    public Optional<Duration> livenessTimeout() {
        return Optional.ofNullable(livenessTimeout);
    }

    /** Returns the low mark that {@link #withWaterMarks} set. */
    public long lowWaterMark() {
        return lowWaterMark;
    }

    /** Returns the high mark that {@link #withWaterMarks} set. */
    public long highWaterMark() {
        return highWaterMark;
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
