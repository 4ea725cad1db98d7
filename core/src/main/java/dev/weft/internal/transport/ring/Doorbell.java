package dev.weft.internal.transport.ring;

import dev.weft.internal.memory.Barriers;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.ring.RingLayout.Side;
import java.lang.invoke.VarHandle;

/**
 * Decides when a side that has stopped polling must be woken.
 *
 * <pre>
 * the side that stops polling     its peer
 *   store the armed events          store a header, or credit
 *   Ordering.fence()                fence, unless the other side uses Ordering.BARRIER
 *   load the header and credit      load the armed events; if this one is armed, clear them and ring
 * </pre>
 *
 * With a fence on each side, one of the two loads sees the other side's store, so no wake-up is lost. A fence for each
 * frame would cost much of the rate of short messages, so where it can, the side that stops fences both with a barrier.
 */
public final class Doorbell {
    /** The event that a frame has arrived. */
    public static final int FRAME = 1;

    /** The event that credit has arrived. */
    public static final int ROOM = 2;

    private final long ownArmedEvents;
    private final long peerArmedEvents;
    private final long peerRechecks;
    private boolean fencing;

    public Doorbell(Side own, Side peer, Ordering ordering) {
        ownArmedEvents = own.block() + RingLayout.ARMED_EVENTS;
        peerArmedEvents = peer.block() + RingLayout.ARMED_EVENTS;
        peerRechecks = peer.block() + RingLayout.RECHECKS;
        fencing = ordering != Ordering.SAME_THREAD;
        int usesBarrier = ordering == Ordering.BARRIER ? 1 : 0;
        Memory.putLongRelease(own.block() + RingLayout.USES_BARRIER, usesBarrier);
        Memory.putLongRelease(own.block() + RingLayout.RECHECKS, usesBarrier);
    }

    /** Sets the events for which the peer must ring, and returns false if exactly these are armed already. */
    public boolean arm(int events) {
        if (Memory.getLongAcquire(ownArmedEvents) == events) {
            return false;
        }
        Memory.putLongRelease(ownArmedEvents, events);
        return true;
    }

    /** Tells whether to ring the peer, now that this side has caused the event {@link #FRAME} or {@link #ROOM}. */
    public boolean mustRing(int event) {
        if (fencing) {
            VarHandle.fullFence();
            // A release 1 peer uses the barrier without a recheck, so only this fence makes its sleep safe.
            fencing = !Barriers.isRegisteredForGlobal() || Memory.getLongAcquire(peerRechecks) != 1;
        }
        return (Memory.getLongAcquire(peerArmedEvents) & event) != 0 && Memory.getAndSetLong(peerArmedEvents, 0) != 0;
    }

    /** Tells whether {@link #mustRing} still executes a fence. */
    boolean isFencing() {
        return fencing;
    }
}
