package dev.weft;

import dev.weft.internal.session.EntryQueue;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one operation. In a {@link Request} or a {@link CompletionQueue}'s entry it is for the worker's one
 * thread at a time, and changes when that is reused. One from a {@link WorkerThread} is immutable.
 */
public sealed interface Completion permits Request, EntryQueue.Entry, RequestWatcher.Outcome {
    /** Returns the result, or {@link Status#IN_PROGRESS}. */
    Status status();

    /** Returns which operation it was. */
    OperationKind kind();

    /** Returns the bytes sent, or placed in the buffer. For a probe it is the whole length of the message, and for an atomic the width of the word. */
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

    /**
     * Returns the endpoint at which it happened. It may be null for a tagged receive or a probe, whose message does not
     * name its sender. It is null for a worker's flush, and for an active message from a native peer that never said
     * who it is.
     */
    @Nullable
    Endpoint endpoint();

    /**
     * Returns what was {@linkplain Request#attach attached} to the request, or the {@link Region} of a remote write.
     */
    @Nullable
    Object attachment();
}
