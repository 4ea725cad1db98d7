package org.openucx.jucx.ucp;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One thread's right to take a {@link WorkerLock} without an atomic instruction, until it is revoked for good.
 *
 * <p>That thread writes its depth and then reads "revoked"; a revoker writes "revoked" and then reads the depth. One of
 * them sees the other if there is a fence in each, and the revoker forces one on the thread by asking for its stack.
 */
@SuppressWarnings("ReferenceEquality") // of threads
final class Bias {
    static final Bias NONE = new Bias(null);

    private final @Nullable Thread thread;
    private final AtomicInteger depth = new AtomicInteger();
    private volatile boolean revoked;

    Bias(@Nullable Thread thread) {
        this.thread = thread;
    }

    /** Returns false unless the caller is its thread and now holds the lock. */
    boolean enter() {
        if (thread != Thread.currentThread()) {
            return false;
        }
        int before = depth.getPlain();
        depth.setOpaque(before + 1);
        if (!revoked || before > 0) {
            return true;
        }
        depth.setRelease(0);
        return false;
    }

    /** Returns false if the caller did not hold the lock by this right. */
    boolean leave() {
        if (thread != Thread.currentThread() || depth.getPlain() == 0) {
            return false;
        }
        depth.setRelease(depth.getPlain() - 1);
        return true;
    }

    /** Returns false while its thread still holds the lock. One thread at a time may call it. */
    boolean revoke() {
        if (thread == null) {
            return true;
        }
        if (!revoked) {
            revoked = true;
            var _ = thread.getStackTrace();
        }
        return depth.getAcquire() == 0;
    }
}
