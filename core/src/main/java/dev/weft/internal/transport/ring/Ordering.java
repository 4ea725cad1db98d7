package dev.weft.internal.transport.ring;

import dev.weft.internal.memory.Barriers;
import java.lang.invoke.VarHandle;

/** How one side orders arming its {@link Doorbell} before its last poll of the ring. */
public enum Ordering {
    /** No ordering is needed, because one thread drives both sides. */
    SAME_THREAD,

    /** This side executes a fence, and so must its peer after every frame. */
    FENCE,

    /** This side issues a global barrier and schedules a {@link Recheck}, so its peer needs no fence. */
    BARRIER;

    /** Returns the cheapest ordering between threads that the kernel allows this process. */
    public static Ordering betweenThreads() {
        return Barriers.supportsGlobal() ? BARRIER : FENCE;
    }

    /** Orders all arming so far before later loads. Returns false if the kernel has begun to deny the barrier. */
    public boolean fence() {
        VarHandle.fullFence();
        return this != BARRIER || Barriers.global();
    }
}
