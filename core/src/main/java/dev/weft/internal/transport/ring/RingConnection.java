package dev.weft.internal.transport.ring;

import dev.weft.internal.memory.PeerMemory;
import org.jspecify.annotations.Nullable;

/** What a {@link RingLane} needs from the transport that owns its memory and knows its peer. No method throws. */
public interface RingConnection {
    /** Makes the peer {@linkplain RingLane#activate() activate} its lane, waking its worker if that sleeps. */
    void ringDoorbell();

    /** Returns the way to map the peer's regions, or null if there is none. It is fixed once the lane is open. */
    @Nullable
    PeerMemory peerMemory();

    /**
     * Tells whether the peer was recently found to have closed or died. {@link RingLane#end} then follows. It is called
     * for each access to mapped memory, so it must usually cost only a few loads.
     */
    default boolean hasHungUp() {
        return false;
    }

    /** Releases the memory, and makes the peer's lane {@linkplain RingLane#end end}. It is called once. */
    void release();
}
