package dev.weft;

import dev.weft.internal.protocol.active.DefaultActiveMessage;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An active message, as its handler sees it. The object and its views belong to Weft, and are valid only on the
 * handler's thread until it returns. The result of {@link #keep()} stays valid, and is used by one thread at a time, as
 * its worker is.
 *
 * <p>Small data arrives with the message (eager). Large data stays with the sender (rendezvous) until {@link #receive}
 * fetches it; that method works in both cases. If the handler neither receives the data nor keeps the message, the data
 * is dropped and the send succeeds. A rendezvous send fails with {@link Status#REJECTED} if the handler throws, and
 * with {@link Status#INVALID_PARAMETER} if there is no handler.
 */
public sealed interface ActiveMessage permits DefaultActiveMessage {
    /** The maximum header length, which is native UCX's limit over TCP. */
    int MAX_HEADER_LENGTH = 8140;

    /** Returns the handler id that the message was sent to. */
    int id();

    /** Returns the length of the header. */
    int headerLength();

    /** Returns a read-only view of the header, aligned to 8 bytes. */
    MemorySegment header();

    /** Copies the whole header. Unlike {@link #header()}, this allocates nothing. */
    void copyHeader(MemorySegment target, long offset);

    /** Returns the length of the data. */
    long length();

    /** Tells whether the data came with the message. If not, {@link #receive} fetches it. */
    boolean isDataHere();

    /**
     * Returns a read-only view of the data, aligned to 8 bytes. To forward the data, take the view from the result of
     * {@link #keep()}, because the send may still be running after the handler returns.
     *
     * @throws IllegalStateException if the data has to be fetched
     */
    MemorySegment data();

    /** Copies or fetches the data. */
    Request receive(MemorySegment buffer);

    /**
     * Copies or fetches the data; completion proves that it is in the buffer. A range that is too short gives
     * {@link Status#TRUNCATED}. Data can be fetched only once. If the sender has cancelled the send, the fetch ends
     * with {@link Status#CANCELLED}.
     */
    void receive(MemorySegment buffer, long offset, long length, Request request);

    /** Copies or fetches the data into several buffers. */
    void receive(SegmentList buffers, Request request);

    /**
     * Rejects data that has to be fetched, and completes the send with this status; {@link Status#OK} drops the data
     * without an error. Only the status's {@linkplain Status#code() code} is transmitted, so the sender sees the result
     * of {@link Status#ofCode}. It does nothing if the data came with the message, or has already been fetched or
     * rejected.
     *
     * @throws IllegalArgumentException for {@link Status#IN_PROGRESS}
     */
    void reject(Status status);

    /**
     * Returns the endpoint that leads back to the sender, or null unless the sender {@linkplain ActiveOptions#REPLY
     * asked for that}.
     */
    @Nullable
    Endpoint replyEndpoint();

    /**
     * Returns a copy of this message that stays valid after the handler returns. It holds the header and any data that
     * came with the message, and the garbage collector frees it. If the data has to be fetched, the send stays
     * unfinished until the copy is received or rejected.
     */
    ActiveMessage keep();
}
