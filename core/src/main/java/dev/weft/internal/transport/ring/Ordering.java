package dev.weft.internal.transport.ring;

import dev.weft.internal.memory.Barriers;
import java.lang.invoke.VarHandle;

/** What one side does between making a wish at a {@link Doorbell} and looking at the ring once more. */
public enum Ordering {
    /** Nothing: one thread drives both sides. */
    SAME_THREAD,

    /** It fences itself, and so must its peer after every frame. */
    FENCE,

    /** It also fences its peer, which then needs no fence of its own once it has registered. */
    BARRIER;

    /** Returns the best ordering that this process is allowed between threads. */
    public static Ordering betweenThreads() {
        return Barriers.supportsGlobal() ? BARRIER : FENCE;
    }

    /** Settles all wishes so far. Returns false if a barrier was promised but is now denied. */
    public boolean fence() {
        VarHandle.fullFence();
        return this != BARRIER || Barriers.global();
    }
}
