package dev.weft;

import dev.weft.internal.protocol.stream.LinkStream;
import java.lang.foreign.MemorySegment;

/**
 * An endpoint's ordered bytes, in both directions. The boundaries between sends are not kept. Bytes that arrived before
 * the peer finished, closed or failed are received first; after them receives fail, with {@link Status#END_OF_STREAM}
 * if the end was orderly.
 *
 * <p>It serves its worker's one thread at a time. A buffer is Weft's until its request is done. A send's completion
 * proves only that the buffer is free; a receive's, that {@link Request#length()} bytes are in it.
 */
public sealed interface ByteStream permits LinkStream {
    /** Sends bytes. */
    Request send(MemorySegment buffer);

    /** Sends the bytes of a range. */
    void send(MemorySegment buffer, long offset, long length, Request request);

    /** Sends the bytes of several buffers. */
    void send(SegmentList buffers, Request request);

    /** Receives at least one byte. */
    Request receive(MemorySegment buffer);

    /**
     * Receives at least one byte, and as many as are here. With a length of 0 it takes nothing, and completes when
     * there is something to receive.
     */
    void receive(MemorySegment buffer, long offset, long length, Request request);

    /** Receives at least one byte, scattered over several buffers. */
    void receive(SegmentList buffers, Request request);

    /** Fills the buffer. */
    Request receiveFully(MemorySegment buffer);

    /** Fills the range. If it fails or is cancelled, its length tells how many bytes were placed. */
    void receiveFully(MemorySegment buffer, long offset, long length, Request request);

    /** Fills several buffers. */
    void receiveFully(SegmentList buffers, Request request);

    /** Returns how many bytes a receive could take now. */
    long available();

    /**
     * Ends this direction after the earlier sends, and leaves the other open. Completion does not prove that the peer
     * has seen the end. With a native peer it gives {@link Status#UNSUPPORTED}.
     */
    Request finish();
}
