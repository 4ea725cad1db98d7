package dev.weft.internal.request;

import dev.weft.internal.memory.Barriers;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a worker to one thread at a time. It is a biased lock that costs its owner two plain stores a call, and throws
 * instead of waiting.
 *
 * <p>The owner writes its depth and then reads "revoked"; a thread that takes over writes "revoked" and then reads the
 * depth. One of them sees the other if each has a full fence in between. A new owner executes that fence itself. After
 * many calls it stops doing so, and a thread that takes over forces the fence on it with {@code membarrier}.
 */
public final class OwnershipGuard {
    private static final int FENCED_CALLS = 4096;

    /** One thread's time as the owner. A thread that has lost the worker can then only disturb its own old token. */
    public static final class Token {
        private static final VarHandle DEPTH = depthHandle();

        private final @Nullable Thread thread;

        /** Keeps the worker reachable to the end of each call, so that its resources are not freed under that. */
        @SuppressWarnings("UnusedVariable")
        private final Requests requests;

        private int fencedCallsLeft = FENCED_CALLS;
        private int depth;
        private volatile boolean revoked;

        /** Set if the token is revoked or fenced calls are left, so that the usual call reads only this field. */
        private volatile boolean needsCheck = true;

        private Token(@Nullable Thread thread, Requests requests) {
            this.thread = thread;
            this.requests = requests;
        }

        private static VarHandle depthHandle() {
            try {
                return MethodHandles.lookup().findVarHandle(Token.class, "depth", int.class);
            } catch (ReflectiveOperationException impossible) {
                throw new LinkageError("Token.depth", impossible);
            }
        }

        public void exit() {
            DEPTH.setRelease(this, depth - 1);
        }
    }

    private final Requests requests;
    private Token token;
    private volatile boolean closed;

    OwnershipGuard(Requests requests) {
        this.requests = requests;
        token = new Token(null, requests);
    }

    /** Starts a call, to be ended by {@link Token#exit()}. */
    public Token enter() {
        Token mine = token;
        if (mine.thread == Thread.currentThread()) {
            Token.DEPTH.setOpaque(mine, mine.depth + 1);
            if (!mine.needsCheck || stillOwns(mine)) {
                return mine;
            }
            mine.exit();
        }
        return takeOver(false);
    }

    /** Starts a call that is allowed after the worker has closed. */
    public Token enterEvenIfClosed() {
        return takeOver(true);
    }

    /** Runs a call that is off the data path. */
    public <T> T call(Supplier<T> body) {
        return inside(enter(), body);
    }

    public <T> T callEvenIfClosed(Supplier<T> body) {
        return inside(enterEvenIfClosed(), body);
    }

    public void run(Runnable body) {
        Token mine = enter();
        try {
            body.run();
        } finally {
            mine.exit();
        }
    }

    private static <T> T inside(Token mine, Supplier<T> body) {
        try {
            return body.get();
        } finally {
            mine.exit();
        }
    }

    /** Makes {@link #enter()} throw from now on. The caller is inside. */
    public synchronized void close() {
        closed = true;
        token.revoked = true;
        token.needsCheck = true;
    }

    /** Returns the thread that has used the worker last. */
    public synchronized @Nullable Thread owner() {
        return token.thread;
    }

    public boolean isClosed() {
        return closed;
    }

    private boolean stillOwns(Token mine) {
        VarHandle.fullFence();
        if (mine.fencedCallsLeft > 1) {
            mine.fencedCallsLeft--;
        } else {
            stopFencing(mine);
        }
        return !mine.revoked;
    }

    private synchronized void stopFencing(Token mine) {
        mine.fencedCallsLeft = Barriers.supportsLocal() ? 0 : Integer.MAX_VALUE;
        mine.needsCheck = mine.revoked || mine.fencedCallsLeft != 0;
    }

    private synchronized Token takeOver(boolean evenIfClosed) {
        if (closed && !evenIfClosed) {
            throw new IllegalStateException("the worker is closed");
        }
        if (token.thread != Thread.currentThread()) {
            revoke(token);
            Token fresh = new Token(Thread.currentThread(), requests);
            fresh.revoked = closed;
            token = fresh;
        }
        token.depth++;
        return token;
    }

    private void revoke(Token old) {
        Thread owner = old.thread;
        if (owner == null) {
            return;
        }
        old.revoked = true;
        old.needsCheck = true;
        VarHandle.fullFence();
        if (old.fencedCallsLeft == 0 && !Barriers.local()) {
            // A filter has denied membarrier since it was probed. HotSpot stops a thread to read its stack, which
            // fences it.
            var _ = owner.getStackTrace();
        }
        if ((int) Token.DEPTH.getAcquire(old) > 0) {
            old.revoked = closed;
            throw new IllegalStateException(owner + " is inside this worker, which serves one thread at a time."
                    + " Hand work over with Worker.execute, or share the worker through a WorkerThread");
        }
    }
}
