package dev.weft;

import dev.weft.internal.protocol.active.Delivery;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An active message, as its handler sees it. The object and its views belong to Weft, and are valid only on the
 * handler's thread until it returns. One from {@link #keep()} stays valid, and serves the worker's one thread at a
 * time.
 *
 * <p>Small data arrives with the message. Large data stays with the sender until {@link #receive} fetches it, which
 * works for both kinds. Data that the handler neither receives nor keeps is dropped, and the send succeeds. A send that
 * waits to be fetched fails with {@link Status#REJECTED} if the handler throws, and with
 * {@link Status#INVALID_PARAMETER} if there is none.
 */
public sealed interface ActiveMessage permits Delivery {
    /** The longest header, which is native UCX's limit over TCP. */
    int MAX_HEADER_LENGTH = 8140;

    /** Returns the id that it was sent to. */
    int id();

    /** Returns the length of the header. */
    int headerLength();

    /** Returns a read-only view of the header, aligned to 8 bytes. */
    MemorySegment header();

    /** Copies the whole header. Unlike a view, this allocates nothing. */
    void copyHeader(MemorySegment target, long offset);

    /** Returns the length of the data. */
    long length();

    /** Tells whether the data came with the message. If not, {@link #receive} fetches it. */
    boolean isDataHere();

    /**
     * Returns a read-only view of the data, aligned to 8 bytes. A send may outlast the handler, so to pass the data on,
     * take the view from {@link #keep()}.
     *
     * @throws IllegalStateException if it has to be fetched
     */
    MemorySegment data();

    /** Copies or fetches the data. */
    Request receive(MemorySegment buffer);

    /**
     * Copies or fetches the data; completion proves that it is in the buffer. A range that is too short gives
     * {@link Status#TRUNCATED}. Data can be fetched only once, and gives {@link Status#CANCELLED} if its sender has cancelled.
     */
    void receive(MemorySegment buffer, long offset, long length, Request request);

    /** Copies or fetches the data into several buffers. */
    void receive(SegmentList buffers, Request request);

    /**
     * Declines data that has to be fetched, and ends the send; {@link Status#OK} just drops it. Only the status's
     * {@linkplain Status#code() code} travels, so the sender sees what {@link Status#ofCode} makes of it. It does
     * nothing if the data is here, or was fetched or declined before.
     *
     * @throws IllegalArgumentException for {@link Status#IN_PROGRESS}
     */
    void reject(Status status);

    /** Returns the endpoint that leads back to the sender, if the sender named one. */
    @Nullable
    Endpoint replyEndpoint();

    /**
     * Returns this message in a form that outlives the handler. It copies what is here, for the collector to free.
     * Data that has to be fetched keeps its sender waiting until the result is received or rejected.
     */
    ActiveMessage keep();
}
