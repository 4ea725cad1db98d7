package dev.weft.internal.transport.ring;

import dev.weft.internal.memory.Barriers;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.ring.RingLayout.Side;
import java.lang.invoke.VarHandle;

/**
 * Decides when a side that has stopped polling must be woken.
 *
 * <pre>
 * the side that stops           its peer
 *   store the wishes              store a header, or credit
 *   Ordering.settle()             fence, unless the other side's barrier does that
 *   load the header and credit    load the wishes; if one is met, clear them and ring
 * </pre>
 *
 * One of the two loads sees the other side's store, so no wake-up is lost.
 */
public final class Doorbell {
    /** The wish to be woken for a frame. */
    public static final int FRAME = 1;

    /** The wish to be woken for credit. */
    public static final int ROOM = 2;

    private final long ownWishes;
    private final long peerWishes;
    private final long peerBarriers;
    private boolean fencing;

    public Doorbell(Side own, Side peer, Ordering ordering) {
        ownWishes = own.block() + RingLayout.WISHES;
        peerWishes = peer.block() + RingLayout.WISHES;
        peerBarriers = peer.block() + RingLayout.BARRIERS;
        fencing = ordering != Ordering.SAME_THREAD;
        Memory.putLongRelease(own.block() + RingLayout.BARRIERS, ordering == Ordering.BARRIER ? 1 : 0);
    }

    /** Replaces this side's wishes, and returns false if they stand already. */
    public boolean wish(int wishes) {
        if (Memory.getLongAcquire(ownWishes) == wishes) {
            return false;
        }
        Memory.putLongRelease(ownWishes, wishes);
        return true;
    }

    /** Tells whether the peer must be rung, now that this side has provided a {@link #FRAME} or {@link #ROOM}. */
    public boolean mustRing(int provided) {
        if (fencing) {
            VarHandle.fullFence();
            fencing = !Barriers.isReachedByGlobal() || Memory.getLongAcquire(peerBarriers) != 1;
        }
        return (Memory.getLongAcquire(peerWishes) & provided) != 0 && Memory.getAndSetLong(peerWishes, 0) != 0;
    }
}
