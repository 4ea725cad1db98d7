package dev.weft.collectives;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An operation that a {@link Group} has started, and that owns its buffers until it has ended. It advances while this rank waits for
 * it or for anything else in any of its groups. Only one thread at a time may use it, as for its group.
 */
public final class GroupRequest {
    private final LocalRank local;

    /** Null once a collective operation has ended, because that is then reused. */
    private @Nullable Task task;

    private boolean ended;
    private @Nullable RuntimeException error;

    GroupRequest(LocalRank local, Task task) {
        this.local = local;
        this.task = task;
    }

    void onEnded(@Nullable RuntimeException failure) {
        ended = true;
        error = failure;
        if (task instanceof Collective) {
            task = null;
        }
    }

    /**
     * Makes progress once, and tells whether the operation has succeeded.
     *
     * @throws GroupException if it has failed
     */
    public boolean test() {
        return await(0);
    }

    /**
     * Waits until the operation has succeeded. An interrupt revokes the group.
     *
     * @throws GroupException if it has failed
     */
    public void await() {
        await(Long.MAX_VALUE);
    }

    /**
     * Waits as {@link #await()} does, but no longer than this.
     *
     * @return false if the time ran out; the operation then <em>still owns its buffers</em>
     */
    public boolean await(Duration timeout) {
        return await(Math.max(0, TimeUnit.NANOSECONDS.convert(timeout)));
    }

    @Nullable
    RuntimeException awaitInCall() {
        awaitInCall(Long.MAX_VALUE);
        return error;
    }

    private void awaitInCall(long nanos) {
        Task awaited = task;
        if (!ended
                && awaited != null
                && local.waiter.await(awaited instanceof Collective ? new Ending(awaited) : awaited, nanos)
                && !ended) {
            onEnded(awaited.error());
        }
    }

    private boolean await(long nanos) {
        if (!ended) {
            local.enter();
            try {
                awaitInCall(nanos);
            } finally {
                local.exit();
            }
        }
        if (error != null) {
            throw error;
        }
        return ended;
    }

    /**
     * Returns the message of a receive that has succeeded.
     *
     * @throws IllegalStateException for any other operation
     */
    public Received received() {
        if (!ended || error != null || !(task instanceof Transfer transfer)) {
            throw new IllegalStateException("the operation is not a receive that has succeeded");
        }
        return transfer.received();
    }

    /** Waits for a collective operation, which its group advances. */
    private final class Ending extends Task {
        private final Task collective;

        Ending(Task collective) {
            this.collective = collective;
        }

        @Override
        boolean advance() {
            return ended;
        }

        @Override
        void interrupt() {
            collective.interrupt();
        }
    }
}
