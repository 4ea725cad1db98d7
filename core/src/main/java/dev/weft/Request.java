package dev.weft;

import dev.weft.internal.session.Operation;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One operation at a time. It completes exactly once, and only when Weft no longer touches its buffer; that may be
 * before the call that started it returns. Once done, it can be given to another operation of the same worker, and
 * keeps its attachment and where it reports. It serves its worker's one thread at a time. Where it
 * reports cannot be changed once the worker is closed.
 */
public sealed interface Request extends Completion permits Operation {
    /** Tells whether the operation has ended, well or not. It makes no progress. */
    boolean isDone();

    /**
     * Makes progress until the operation has succeeded.
     *
     * @return this request
     * @throws WeftException with its status if it failed; the buffer is free
     * @throws UnfinishedException if the time ran out or the thread is interrupted; it <em>still owns its buffer</em>
     */
    Request await(Duration timeout);

    /**
     * Makes progress until the operation has ended, well or not.
     *
     * @return false if the time ran out first; it then <em>still owns its buffer</em>
     * @throws UnfinishedException if the thread is interrupted first
     */
    boolean awaitDone(Duration timeout);

    /**
     * Asks for the operation to end with {@link Status#CANCELLED}. That works at once, and without the peer, for a tagged
     * receive not yet matched, a waiting stream receive, an operation not yet started, and a tagged or active send whose
     * data a Weft peer has to fetch, until the last of it has been sent. Such a message is never received, though its
     * handler may have seen its header. Otherwise it is too late, and the operation ends as it would have. Either way the
     * buffer is free only once the request is done.
     */
    void cancel();

    /** Sets the caller's own object, and returns this request. */
    Request attach(@Nullable Object attachment);

    /**
     * Sets or removes the callback for each completion, and returns this request. With a callback, a request becomes
     * done inside {@link Worker#progress()}, just before the callback runs.
     *
     * <p>If a short form has completed already, the callback still runs, and until then {@link #isDone()} is false
     * again. If a full form has, the callback misses that completion, so set it before the call. A queue and a counter
     * likewise catch up with a short form only.
     */
    Request onCompletion(@Nullable Consumer<Request> callback);

    /** Sets or removes the queue that gets an entry for each completion, and returns this request. */
    Request reportTo(@Nullable CompletionQueue queue);

    /** Sets or removes the counter that counts each completion, and returns this request. */
    Request countIn(@Nullable Counter counter);
}
