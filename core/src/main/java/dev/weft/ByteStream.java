package dev.weft;

import dev.weft.internal.protocol.stream.DefaultByteStream;
import java.lang.foreign.MemorySegment;

/**
 * An endpoint's ordered byte stream, in both directions. As in TCP, the boundaries between sends are not preserved.
 * Bytes that arrived before the peer finished, closed or failed are received first; later receives fail, with
 * {@link Status#END_OF_STREAM} if the stream ended gracefully.
 *
 * <p>Only one thread at a time may use it, as for its worker. A buffer belongs to Weft until its request is done. A
 * completed send proves only that the buffer can be reused. A completed receive proves that {@link Request#length()}
 * bytes are in the buffer.
 */
public sealed interface ByteStream permits DefaultByteStream {
    /** Sends bytes. */
    Request send(MemorySegment buffer);

    /** Sends the bytes of a range. */
    void send(MemorySegment buffer, long offset, long length, Request request);

    /** Sends the bytes of several buffers. */
    void send(SegmentList buffers, Request request);

    /** Receives at least one byte. */
    Request receive(MemorySegment buffer);

    /**
     * Receives at least one byte, and as many as have arrived and fit. With a length of 0 it consumes nothing, and
     * completes when there is something to receive.
     */
    void receive(MemorySegment buffer, long offset, long length, Request request);

    /** Receives at least one byte, scattered over several buffers. */
    void receive(SegmentList buffers, Request request);

    /** Receives until the buffer is full. */
    Request receiveFully(MemorySegment buffer);

    /**
     * Receives until the range is full. If the request fails or is cancelled, its {@link Request#length()} tells how
     * many bytes it received.
     */
    void receiveFully(MemorySegment buffer, long offset, long length, Request request);

    /** Receives until all the buffers are full. */
    void receiveFully(SegmentList buffers, Request request);

    /** Returns how many bytes a receive could take now. */
    long available();

    /**
     * Half-closes the stream: ends the outgoing direction after the earlier sends, and leaves the incoming one open.
     * Completion does not prove that the peer has seen the end. With a native UCX peer it fails with
     * {@link Status#UNSUPPORTED}.
     */
    Request finish();
}
