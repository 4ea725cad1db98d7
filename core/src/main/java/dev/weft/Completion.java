package dev.weft;

import dev.weft.internal.link.EntryQueue;
import org.jspecify.annotations.Nullable;

/** The outcome of one operation, as a {@link Request} or a {@link CompletionQueue} reports it. */
public sealed interface Completion permits Request, EntryQueue.Entry, RequestWatcher.Outcome {
    /** Returns the result, or {@link Status#IN_PROGRESS}. */
    Status status();

    /** Returns which operation it was. */
    OperationKind kind();

    /** Returns the bytes sent, or placed in the buffer. */
    long length();

    /** Returns the bytes that a truncated receive discarded, and otherwise 0. */
    long overflow();

    /** Returns the tag that a tagged message was sent with, and otherwise 0. */
    long tag();

    /**
     * Returns the earlier value that an atomic fetched, sign-extended if it has 32 bits, or the data that came with a
     * remote write. Otherwise it is 0.
     */
    long value();

    /** Returns the endpoint at which it happened. A tagged receive and a worker's flush have none, nor has
     * an active message from a native peer that never said who it is. */
    @Nullable
    Endpoint endpoint();

    /** Returns what was {@linkplain Request#attach attached} to the request, or the {@link Region} of a remote write. */
    @Nullable
    Object attachment();
}
