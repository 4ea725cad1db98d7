package dev.weft;

import dev.weft.internal.request.DefaultCompletionQueue;
import java.time.Duration;
import java.util.List;

/**
 * Collects outcomes in the order of completion, successes and errors alike. It grows as needed and loses nothing. An
 * entry is a copy of the outcome, and proves that its request and buffer can be reused. Only one thread at a time may
 * use the queue, as for its worker. It can still be read after the worker has closed.
 */
public sealed interface CompletionQueue permits DefaultCompletionQueue {
    /**
     * Takes the next batch, which may be empty. If nothing is queued, it makes progress once, unless called from a
     * callback. The list and its entries are valid until the next read.
     */
    List<Completion> read();

    /**
     * Takes the next batch as {@link #read()} does, but waits for an entry if there is none. The batch is empty if the
     * timeout expired or {@link Worker#wakeUp()} was called.
     *
     * @throws WeftException with {@link Status#INTERRUPTED} if the thread is interrupted
     */
    List<Completion> read(Duration timeout);

    /** Returns how many entries are waiting. */
    int size();
}
