package dev.weft.internal.transport.ring;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.ring.RingLayout.Side;
import java.lang.invoke.VarHandle;

/** What the two sides see of each other without a frame: that one is at work, or has closed. */
final class Presence {
    private final long own;
    private final long peer;
    private long activity;

    /** After leaving, the memory is gone, and this is the peer's farewell as it was then. */
    private long lastFarewell;

    private boolean left;

    Presence(Side own, Side peer) {
        this.own = own.block();
        this.peer = peer.block();
    }

    void showActivity() {
        if (!left) {
            Memory.putLongRelease(own + RingLayout.ACTIVITY, ++activity);
        }
    }

    long peerActivity() {
        return left ? 0 : Memory.getLongAcquire(peer + RingLayout.ACTIVITY);
    }

    boolean hasEitherLeft() {
        return left || peerFarewell() != 0;
    }

    /** Tells whether the peer has closed, and had read this far. */
    boolean peerLeftAfter(long position) {
        return peerFarewell() > position;
    }

    /** Says that this side has closed, and how far it had read. */
    void leave(long position) {
        lastFarewell = peerFarewell();
        left = true;
        Memory.putLongRelease(own + RingLayout.FAREWELL, position + 1);
        // A peer that is reading a send's buffer must see this before anything that the user writes there.
        VarHandle.storeStoreFence();
    }

    private long peerFarewell() {
        return left ? lastFarewell : Memory.getLongAcquire(peer + RingLayout.FAREWELL);
    }
}
