package dev.weft.internal.transport.ring;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.ring.RingLayout.Side;
import java.lang.invoke.VarHandle;

/** The words of the control blocks by which each side shows, without a frame, that it is active or has closed. */
final class SharedStatus {
    private final long own;
    private final long peer;
    private long activity;

    /** The peer's closed position when this side closed. The memory may be unmapped after that. */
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

    /** Publishes that this side has closed, and how far it had read. */
    void close(long position) {
        lastPeerClosedPosition = peerClosedPosition();
        closed = true;
        Memory.putLongRelease(own + RingLayout.CLOSED_POSITION, position + 1);
        // A peer that copies from a send's buffer must see the close before the user's next write there.
        VarHandle.storeStoreFence();
    }

    private long peerClosedPosition() {
        return closed ? lastPeerClosedPosition : Memory.getLongAcquire(peer + RingLayout.CLOSED_POSITION);
    }
}
