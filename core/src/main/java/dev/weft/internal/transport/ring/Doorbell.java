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
 *   store the events              store a header, or credit
 *   Ordering.fence()             fence, unless the other side's barrier does that
 *   load the header and credit    load the events; if one is met, clear them and ring
 * </pre>
 *
 * One of the two loads sees the other side's store, so no wake-up is lost.
 */
public final class Doorbell {
    /** The wish to be woken for a frame. */
    public static final int FRAME = 1;

    /** The wish to be woken for credit. */
    public static final int ROOM = 2;

    private final long ownArmedEvents;
    private final long peerArmedEvents;
    private final long peerUsesBarrier;
    private boolean fencing;

    public Doorbell(Side own, Side peer, Ordering ordering) {
        ownArmedEvents = own.block() + RingLayout.ARMED_EVENTS;
        peerArmedEvents = peer.block() + RingLayout.ARMED_EVENTS;
        peerUsesBarrier = peer.block() + RingLayout.USES_BARRIER;
        fencing = ordering != Ordering.SAME_THREAD;
        Memory.putLongRelease(own.block() + RingLayout.USES_BARRIER, ordering == Ordering.BARRIER ? 1 : 0);
    }

    /** Replaces this side's events, and returns false if they stand already. */
    public boolean arm(int events) {
        if (Memory.getLongAcquire(ownArmedEvents) == events) {
            return false;
        }
        Memory.putLongRelease(ownArmedEvents, events);
        return true;
    }

    /** Tells whether the peer must be rung, now that this side has provided a {@link #FRAME} or {@link #ROOM}. */
    public boolean mustRing(int provided) {
        if (fencing) {
            VarHandle.fullFence();
            fencing = !Barriers.isReachedByGlobal() || Memory.getLongAcquire(peerUsesBarrier) != 1;
        }
        return (Memory.getLongAcquire(peerArmedEvents) & provided) != 0 && Memory.getAndSetLong(peerArmedEvents, 0) != 0;
    }
}
