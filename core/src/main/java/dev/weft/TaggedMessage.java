package dev.weft;

import dev.weft.internal.protocol.tag.ClaimedMessage;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A message that {@link Worker#claim} has removed from tag matching. It must be received exactly once, and only this
 * handle can receive it. If the sender cancels it first, the receive ends with {@link Status#CANCELLED}.
 *
 * <p>Only one thread at a time may use the handle, as for its worker. A buffer belongs to Weft until its request is
 * done, and success proves that the message is in it.
 */
public sealed interface TaggedMessage permits ClaimedMessage {
    /** Returns the tag that it was sent with. */
    long tag();

    /** Returns its whole length, even if only a part has arrived. */
    long length();

    /** Returns the endpoint of its sender, or null if that is native UCX. */
    @Nullable
    Endpoint endpoint();

    /** Receives it. */
    Request receive(MemorySegment buffer);

    /** Receives it, as {@link Worker#receive(MemorySegment, long, long, long, long, Request)} would. */
    void receive(MemorySegment buffer, long offset, long length, Request request);

    /** Receives it into several buffers. */
    void receive(SegmentList buffers, Request request);
}
