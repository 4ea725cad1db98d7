package dev.weft;

import dev.weft.internal.protocol.tag.ClaimedMessage;
import java.lang.foreign.MemorySegment;

/**
 * A message that {@link Worker#claim} took out of matching. Only this handle can receive it, and it must, once. It
 * serves its worker's one thread at a time. A buffer is Weft's until its request is done, and success proves that the
 * message is in it. If its sender cancels it first, receiving it gives {@link Status#CANCELLED}.
 */
public sealed interface TaggedMessage permits ClaimedMessage {
    /** Returns the tag that it was sent with. */
    long tag();

    /** Returns its whole length, even if only a part has arrived. */
    long length();

    /** Receives it. */
    Request receive(MemorySegment buffer);

    /** Receives it, as {@link Worker#receive(MemorySegment, long, long, long, long, Request)} would. */
    void receive(MemorySegment buffer, long offset, long length, Request request);

    /** Receives it into several buffers. */
    void receive(SegmentList buffers, Request request);
}
