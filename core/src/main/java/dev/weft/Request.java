package dev.weft;

import dev.weft.internal.link.Operation;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One operation at a time. It completes exactly once, and only when Weft no longer touches its buffer. Once done, it can
 * be given to another operation of the same worker, and keeps its attachment and where it reports.
 */
public sealed interface Request extends Completion permits Operation {
    /** Tells whether the operation has ended, well or not. It makes no progress. */
    boolean isDone();

    /**
     * Makes progress until the operation has succeeded.
     *
     * @return this request
     * @throws WeftException with its status if it failed; or with {@link Status#TIMED_OUT} or
     *     {@link Status#INTERRUPTED} while it is not {@linkplain #isDone() done}, and then it still owns its buffer
     */
    Request await(Duration timeout);

    /**
     * Makes progress until the operation has ended, well or not.
     *
     * @return false if the time ran out first
     */
    boolean awaitDone(Duration timeout);

    /**
     * Asks for the operation to end with {@link Status#CANCELLED}. That works for a tagged receive not yet matched, a
     * waiting stream receive, an operation not yet started, and a tagged message that a Weft peer has neither fetched
     * nor claimed. The last takes the peer's progress. Otherwise it is too late, and the operation ends as it would
     * have.
     */
    void cancel();

    /** Sets the caller's own object, and returns this request. */
    Request attach(@Nullable Object attachment);

    /**
     * Sets or removes the callback for each completion, and returns this request. With a callback, a request becomes
     * done inside {@link Worker#progress()}, just before the callback runs.
     *
     * <p>Like the two {@code reportTo} methods, it also covers an operation that a short form has completed already.
     */
    Request onCompletion(@Nullable Consumer<Request> callback);

    /** Sets or removes the queue that gets an entry for each completion, and returns this request. */
    Request reportTo(@Nullable CompletionQueue queue);

    /** Sets or removes the counter that counts each completion, and returns this request. */
    Request reportTo(@Nullable Counter counter);
}
