package dev.weft.internal.transport.ring;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.ring.RingLayout.Side;
import java.lang.invoke.VarHandle;

/** What the two sides see of each other without a frame: that one is at work, or has closed. */
final class SharedStatus {
    private final long own;
    private final long peer;
    private long activity;

    /** After leaving, the memory is gone, and this is the peer's farewell as it was then. */
    private long lastPeerClosedPosition;

    private boolean closed;

    SharedStatus(Side own, Side peer) {
        this.own = own.block();
        this.peer = peer.block();
    }

    void showActivity() {
        if (!closed) {
            Memory.putLongRelease(own + RingLayout.ACTIVITY, ++activity);
        }
    }

    long peerActivity() {
        return closed ? 0 : Memory.getLongAcquire(peer + RingLayout.ACTIVITY);
    }

    boolean isEitherClosed() {
        return closed || peerClosedPosition() != 0;
    }

    /** Tells whether the peer has closed, and had read this far. */
    boolean peerClosedAfter(long position) {
        return peerClosedPosition() > position;
    }

    /** Says that this side has closed, and how far it had read. */
    void close(long position) {
        lastPeerClosedPosition = peerClosedPosition();
        closed = true;
        Memory.putLongRelease(own + RingLayout.CLOSED_POSITION, position + 1);
        // A peer that is reading a send's buffer must see this before anything that the user writes there.
        VarHandle.storeStoreFence();
    }

    private long peerClosedPosition() {
        return closed ? lastPeerClosedPosition : Memory.getLongAcquire(peer + RingLayout.CLOSED_POSITION);
    }
}
