package dev.weft.collectives;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An operation of a {@link Group} has failed, and no longer touches its buffers. What it has written to them is undefined. */
public final class GroupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Why it failed. Later releases may add reasons. */
    public enum Reason {
        /** A rank has died, or cannot be reached. */
        RANK_FAILED,
        /** Ranks have called different operations, or with different lengths, types, reductions or roots. */
        MISMATCH,
        /** A rank that the operation needs has closed the group. */
        CLOSED,
        /** A rank has given up: it was interrupted, its buffer or reduction failed, or it has begun to shrink the group. */
        REVOKED,
        /** The ranks could not join. */
        JOIN_FAILED
    }

    /** Why it failed. */
    private final Reason reason;

    /** The ranks that had failed. */
    private final int[] failedRanks;

    GroupException(Reason reason, String message, int[] failedRanks, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
        this.failedRanks = failedRanks;
    }

    static GroupException ofJoin(String message, @Nullable Throwable cause) {
        return new GroupException(Reason.JOIN_FAILED, "cannot join the group: " + message, new int[0], cause);
    }

    /** Returns why it failed. */
    public Reason reason() {
        return reason;
    }

    /** Returns the group's ranks that were known here to have failed, in order. */
    public List<Integer> failedRanks() {
        return Arrays.stream(failedRanks).boxed().toList();
    }
}
