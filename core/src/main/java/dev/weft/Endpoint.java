package dev.weft;

import dev.weft.internal.worker.DefaultEndpoint;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One end of a connection. Operations start in the order of their calls and are never refused: what cannot go at once
 * waits, and {@link #pendingBytes()} tells when to slow down. Tagged or stream sends that the peer has no room for keep
 * their own order, and let other operations pass. Once the endpoint has ended, they fail with its
 * {@link #status()}.
 *
 * <p>It serves its worker's one thread at a time. A buffer is Weft's until its request is done. Unless a send says
 * more, its completion proves only that the buffer is free.
 */
public sealed interface Endpoint permits DefaultEndpoint {
    /** Sends a tagged message. */
    Request send(MemorySegment buffer, long tag);

    /**
     * Sends a tagged message. Completion proves only that the buffer is free again. A large message completes only
     * after the peer has posted its receive, and so may any while the peer has no room for this endpoint.
     */
    void send(MemorySegment buffer, long offset, long length, long tag, Request request);

    /** Gathers several buffers into one tagged message. */
    void send(SegmentList buffers, long tag, Request request);

    /** Sends a tagged message, and completes only when a receive has matched it. */
    Request sendSync(MemorySegment buffer, long tag);

    /** Sends a tagged message, and completes only when a receive has matched it. */
    void sendSync(MemorySegment buffer, long offset, long length, long tag, Request request);

    /** Gathers several buffers into one tagged message, and completes only when a receive has matched it. */
    void sendSync(SegmentList buffers, long tag, Request request);

    /** Sends an active message that names this endpoint for replies. {@link MemorySegment#NULL} is an empty part. */
    Request sendActive(int id, MemorySegment header, MemorySegment data);

    /**
     * Sends an active message to the peer's handler for {@code id}. Completion proves that header and data are free
     * again; for a message that the peer has to fetch, also that it was fetched or dropped.
     *
     * @param header at most {@link ActiveMessage#MAX_HEADER_LENGTH} bytes
     */
    void sendActive(
            int id,
            MemorySegment header,
            MemorySegment data,
            long offset,
            long length,
            ActiveOptions options,
            Request request);

    /** Gathers several buffers into one active message. */
    void sendActive(int id, MemorySegment header, SegmentList data, ActiveOptions options, Request request);

    /** Returns the ordered byte stream between the two ends. */
    ByteStream stream();

    /**
     * Opens a Weft peer's region by its {@link Region#key()}.
     *
     * @throws IllegalArgumentException if the key is damaged, or is native UCX's and so holds no range
     */
    RemoteRegion remoteRegion(byte[] key);

    /**
     * Opens a range of a peer's memory, with a key from Weft or from native UCX.
     *
     * @throws IllegalArgumentException if the key is damaged
     */
    RemoteRegion remoteRegion(byte[] key, long address, long length);

    /** Flushes this endpoint, as {@link #flush(Request)} does. */
    Request flush();

    /**
     * Completes when the endpoint is connected, earlier puts, gets and atomics are done at the peer, and earlier sends
     * would reach it even if this process died. Not covered is a tagged or active send whose data the peer has yet to
     * fetch: a large one, or any when the peer is short of room. Its own request is not done either. Flushes finish in order, and later operations never delay one.
     * It fails if the peer refused one of the puts or atomics since the flush before.
     */
    void flush(Request request);

    /** Makes earlier puts, gets and atomics take effect before any later operation. It proves no completion. */
    void fence();

    /** Returns the payload bytes of the sends and puts that have not completed. */
    long pendingBytes();

    /**
     * Returns {@link Status#IN_PROGRESS} while connecting, {@link Status#OK} while connected, then why it ended. From
     * the call of {@link #close()} or {@link #abort()} on, it is {@link Status#NOT_CONNECTED}.
     */
    Status status();

    /**
     * Sets the callback for the end of the connection, even if that has happened already. Only one handler ever runs,
     * once: a new one replaces the old, and never runs if the old one has. None runs after {@link #close()} or
     * {@link #abort()}. An ended endpoint holds only its unread stream bytes, until it is closed or unreachable.
     *
     * <p>Through a listener, the peer's graceful close ends the connection. For an endpoint that was connected by
     * worker address it does not, because this side may go on sending.
     */
    void onDisconnect(Consumer<Status> handler);

    /** Returns the names of the transports in use, or nothing before the endpoint is connected. */
    List<String> lanes();

    /** Returns, by transport or route, why each that would have been preferred is not in use. */
    Map<String, String> rejectedLanes();

    /** Returns this end's socket address, for a connection made through a listener. */
    Optional<InetSocketAddress> localAddress();

    /** Returns the other end's socket address, for a connection made through a listener. */
    Optional<InetSocketAddress> remoteAddress();

    /** Returns a snapshot of counts by name. */
    Map<String, Long> statistics();

    /**
     * Closes gracefully: finishes every earlier operation, flushes and disconnects. Success proves that all that was
     * sent reaches the peer even if this process halts, but not that the peer's program has received it. Stream bytes
     * that are unread here are dropped. The endpoint is freed whatever the outcome; if nothing moves for
     * {@code WEFT_CLOSE_TIMEOUT}, that is {@link Status#TIMED_OUT}. Calling it again returns the same request, so do not reuse that.
     */
    Request close();

    /**
     * Closes at once. Unfinished operations end with {@link Status#CANCELLED}, and the peer sees a reset. After a
     * {@link #close()} has completed, it does nothing. If an RDMA device is using a region for this endpoint, it waits up to
     * 2 s for the device to release that.
     */
    void abort();
}
