package dev.weft;

import dev.weft.internal.request.DefaultCompletionQueue;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one operation. A {@link Request}, or an entry of a {@link CompletionQueue}, changes when it is reused,
 * and only one thread at a time may use it, as for its worker. An outcome from a {@link WorkerThread} is immutable.
 */
public sealed interface Completion permits Request, DefaultCompletionQueue.Entry, RequestWatcher.Outcome {
    /** Returns the result, or {@link Status#IN_PROGRESS}. */
    Status status();

    /** Returns which operation it was. */
    OperationKind kind();

    /**
     * Returns the number of bytes that were sent, or written to the buffer. For a probe it is the whole length of the
     * message, and for an atomic the width of the word.
     */
    long length();

    /** Returns the number of bytes that a truncated receive discarded, and otherwise 0. */
    long overflow();

    /** Returns the tag that a tagged message was sent with, and otherwise 0. */
    long tag();

    /**
     * Returns the previous value that an atomic fetched, sign-extended if it has 32 bits, or the data that came with a
     * remote write. Otherwise it is 0.
     */
    long value();

    /**
     * Returns the operation's endpoint. For a tagged receive or a probe that is the sender's. It is null if a worker's receive has
     * not matched, or the sender is native UCX. It is null for a worker's flush, and for an active message from a native UCX peer that
     * has not identified itself.
     */
    @Nullable
    Endpoint endpoint();

    /**
     * Returns what was {@linkplain Request#attach attached} to the request, or the {@link Region} of a remote write.
     */
    @Nullable
    Object attachment();
}
