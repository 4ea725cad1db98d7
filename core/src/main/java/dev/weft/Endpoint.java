package dev.weft;

import dev.weft.internal.worker.DefaultEndpoint;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection. Operations start in the order of their calls, and those that cannot be
 * sent at once are queued: {@link #isWritable()} tells when to slow down. Tagged or stream sends that the peer
 * has no room for stay in order among themselves, but other operations may overtake them. Once the endpoint has ended,
 * operations fail with its {@link #status()}.
 *
 * <p>Only one thread at a time may use it, as for its worker. A buffer belongs to Weft until its request is done.
 * Unless a method says more, a completed send proves only that the buffer can be reused.
 */
public sealed interface Endpoint permits DefaultEndpoint {
    /** The longest message that {@link #trySend} and {@link #trySendActive} take. */
    int MAX_IMMEDIATE_LENGTH = ActiveMessage.MAX_HEADER_LENGTH;

    /** Sends a tagged message. */
    Request send(MemorySegment buffer, long tag);

    /**
     * Sends a tagged message. Completion proves only that the buffer can be reused. The send of a large message
     * completes only after the peer has posted a matching receive. The same can happen at any size while the peer has
     * no room for this endpoint's messages.
     */
    void send(MemorySegment buffer, long offset, long length, long tag, Request request);

    /** Gathers several buffers into one tagged message. */
    void send(SegmentList buffers, long tag, Request request);

    /**
     * Sends a tagged message now, or not at all. It needs no request, and the buffer is free when it returns. The message leaves
     * by the next progress, and a flush or a close covers it. Unlike {@link #send}, it cannot get a message past earlier ones
     * that fill the peer's budget.
     *
     * @param length at most {@link #MAX_IMMEDIATE_LENGTH}
     * @return false if the endpoint is still connecting, earlier operations are queued, or the lane or the peer has no room; then
     *     the {@link #onWritable} handler runs when it is worth trying again
     * @throws WeftException if the endpoint has ended, or the buffer is unusable
     */
    boolean trySend(MemorySegment buffer, long offset, long length, long tag);

    /**
     * As {@link #trySend}, for an active message with {@link ActiveOptions#REPLY}. The limit is for its header and data together.
     */
    boolean trySendActive(int id, MemorySegment header, MemorySegment data);

    /** Receives this peer's earliest message with exactly this tag. */
    Request receive(MemorySegment buffer, long tag);

    /**
     * Receives as {@link Worker#receive(MemorySegment, long, long, long, long, Request) the worker} does, but from this peer alone.
     * A message goes to the earliest receive of either kind that matches it.
     *
     * <p>Once the peer has failed or closed, the messages that had arrived whole can still be received, and any other receive
     * fails with the reason. Closing the endpoint cancels the receives that wait. With native UCX, whose tagged messages do not
     * name their sender, it fails with {@link Status#UNSUPPORTED}.
     */
    void receive(MemorySegment buffer, long offset, long length, long tag, long mask, Request request);

    /** Receives a message from this peer alone, and scatters it over several buffers. */
    void receive(SegmentList buffers, long tag, long mask, Request request);

    /**
     * As {@link Worker#probe}, among this peer's messages.
     *
     * @throws WeftException with {@link Status#UNSUPPORTED} if the peer is native UCX
     */
    boolean probe(long tag, long mask, Request result);

    /**
     * As {@link Worker#claim}, among this peer's messages.
     *
     * @throws WeftException with {@link Status#UNSUPPORTED} if the peer is native UCX
     */
    @Nullable
    TaggedMessage claim(long tag, long mask);

    /**
     * Drops this peer's tagged messages that have arrived and wait for a receive, as if each were received into an empty buffer,
     * so that its send succeeds.
     * It works after the endpoint has ended or been closed, when they would otherwise stay in the worker's budget.
     *
     * @return how many there were
     * @throws WeftException with {@link Status#UNSUPPORTED} if the peer is native UCX
     */
    int discardMessages();

    /** Makes a reusable batch for sending many small tagged messages at once. */
    SendBatch newSendBatch();

    /** Sends a tagged message, and completes only when a receive has matched it. */
    Request sendSync(MemorySegment buffer, long tag);

    /** Sends a tagged message, and completes only when a receive has matched it. */
    void sendSync(MemorySegment buffer, long offset, long length, long tag, Request request);

    /** Gathers several buffers into one tagged message, and completes only when a receive has matched it. */
    void sendSync(SegmentList buffers, long tag, Request request);

    /**
     * Sends an active message with {@link ActiveOptions#REPLY}. Pass {@link MemorySegment#NULL} for an empty header or
     * empty data.
     */
    Request sendActive(int id, MemorySegment header, MemorySegment data);

    /**
     * Sends an active message to the peer's handler for {@code id}. Completion proves that the header and the data can
     * be reused. If the peer has to fetch the data (rendezvous), it also proves that the data was fetched or dropped.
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
     * @throws IllegalArgumentException if the key is malformed, or comes from native UCX, whose keys hold no address
     *     range
     */
    RemoteRegion remoteRegion(byte[] key);

    /**
     * Opens a range of a peer's memory, with a key from Weft or from native UCX.
     *
     * @throws IllegalArgumentException if the key is malformed
     */
    RemoteRegion remoteRegion(byte[] key, long address, long length);

    /** Flushes this endpoint, as {@link #flush(Request)} does. */
    Request flush();

    /**
     * Completes when the endpoint is connected, earlier puts, gets and atomics are done at the peer, and earlier sends
     * would reach the peer even if this process died.
     *
     * <p>It does not cover a tagged or active send whose data the peer has yet to fetch, and whose own request is
     * therefore not done. That is any large send, and a send of any size while the peer is short of room.
     *
     * <p>Flushes complete in order, and later operations never delay one. A flush fails if the peer refused a put or an
     * atomic since the previous flush.
     */
    void flush(Request request);

    /**
     * Makes earlier puts, gets and atomics take effect before any later operation. It does not wait for them to
     * complete.
     */
    void fence();

    /** Returns the payload bytes of the sends and puts that have not completed. */
    long pendingBytes();

    /**
     * Tells whether the unfinished sends and puts are few enough to start more. It turns false once they are above the
     * {@linkplain EndpointOptions#withWaterMarks high water mark}, and true again once they are down to the low one. It is false
     * for good once the endpoint has ended.
     */
    boolean isWritable();

    /**
     * Sets the callback that runs whenever {@link #isWritable()} has turned true, or a refused {@link #trySend} may succeed. Null
     * removes it. It does not run when the endpoint ends.
     */
    void onWritable(@Nullable Runnable handler);

    /**
     * Sets the callback that runs once when the peer, a {@link WorkerGroup}, has begun to {@linkplain WorkerGroup#drain drain}, or
     * soon if it has already. The endpoint goes on working. Start nothing new on it, and close it when the last answer has come.
     */
    void onDrain(Runnable handler);

    /**
     * Returns how many of the active messages that were sent here the peer has taken in, once it has drained and said that it
     * takes no more. They are the earliest ones, so the rest can safely be sent elsewhere. It includes those for an id without a handler. A cancelled
     * send may count or not, so cancel none if you rely on this. It is empty if the peer has said nothing, as when it has died.
     */
    OptionalLong handledActiveMessages();

    /**
     * Returns {@link Status#IN_PROGRESS} while connecting, {@link Status#OK} while connected, then why it ended. From
     * the call of {@link #close()} or {@link #abort()} on, it is {@link Status#NOT_CONNECTED}.
     */
    Status status();

    /**
     * Sets the handler that runs when the connection ends, or has already ended. At most one handler runs, and only
     * once: a new handler replaces the old one, and never runs if the old one has run. No handler runs after
     * {@link #close()} or {@link #abort()}. An ended endpoint holds only its unread stream bytes, until it is closed or
     * becomes unreachable.
     *
     * <p>A graceful close by the peer ends a connection that was made through a listener. It does not end one that was
     * made by worker address, because this side may continue to send.
     */
    void onDisconnect(Consumer<Status> handler);

    /** Returns the transport's name of each lane in use, or an empty list while the endpoint connects or waits to resume. */
    List<String> lanes();

    /** Returns each transport or route that would have been preferred, with the reason why it is not in use. */
    Map<String, String> rejectedLanes();

    /** Returns this end's socket address, for a connection made through a listener. */
    Optional<InetSocketAddress> localAddress();

    /** Returns the other end's socket address, for a connection made through a listener. */
    Optional<InetSocketAddress> remoteAddress();

    /**
     * Returns the certificates with which the peer has authenticated, its own first. The list is empty before that, and
     * unless the context has {@link TlsOptions}: a secret proves only that a peer belongs.
     */
    List<X509Certificate> peerCertificates();

    /** Returns this endpoint's counters, by name. Any thread may call it. */
    Map<String, Long> statistics();

    /**
     * Closes gracefully: finishes every earlier operation, flushes and disconnects. Success proves that everything sent
     * reaches the peer even if this process halts, but not that the peer's program has received it. Unread incoming
     * stream bytes are dropped.
     *
     * <p>The endpoint is freed whatever the outcome. The close fails with {@link Status#TIMED_OUT} if it makes no
     * progress for {@code WEFT_CLOSE_TIMEOUT}. Calling it again returns the same request, so do not reuse that request.
     */
    Request close();

    /**
     * Closes at once. Unfinished operations end with {@link Status#CANCELLED}, and the peer sees a reset. After a
     * {@link #close()} has completed, it does nothing. If an RDMA device is using a region for this endpoint, it waits
     * up to 2 s for the device to release the region.
     */
    void abort();
}
