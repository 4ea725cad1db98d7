package dev.weft;

import dev.weft.internal.request.DefaultRequest;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A handle for one operation at a time. The operation completes exactly once, and only when Weft no longer touches its
 * buffer; that may be before the call that started it returns.
 *
 * <p>A request that is done can be reused for another operation of the same worker, and keeps its attachment, callback,
 * queue and counter. The last three cannot be changed once the worker is closed. Only one thread at a time may use a
 * request, as for its worker.
 */
public sealed interface Request extends Completion permits DefaultRequest {
    /** Tells whether the operation has ended, in success or failure. It makes no progress. */
    boolean isDone();

    /**
     * Makes progress until the operation has succeeded.
     *
     * @return this request
     * @throws WeftException with its status if it failed; the buffer can be reused
     * @throws UnfinishedException if the timeout expired or the thread is interrupted; the operation <em>still owns its
     *     buffer</em>
     */
    Request await(Duration timeout);

    /**
     * Makes progress until the operation has ended, in success or failure.
     *
     * @return false if the timeout expired first; the operation then <em>still owns its buffer</em>
     * @throws UnfinishedException if the thread is interrupted first
     */
    boolean awaitDone(Duration timeout);

    /**
     * Asks for the operation to end with {@link Status#CANCELLED}. That works at once, and without the peer, for a
     * tagged receive that has not matched, a waiting stream receive, and an operation that has not started. It also
     * works for a tagged or active send whose data a Weft peer has to fetch (rendezvous), until the last of the data
     * has been sent. Such a message is never received, though a handler may have seen its header.
     *
     * <p>In any other case it is too late, and the operation ends as it would have. Either way, the buffer can be
     * reused only once the request is done.
     */
    void cancel();

    /** Sets the object that {@link #attachment()} returns, and returns this request. */
    Request attach(@Nullable Object attachment);

    /**
     * Sets or removes the callback for each completion, and returns this request. With a callback, a request becomes
     * done inside {@link Worker#progress()}, just before the callback runs.
     *
     * <p>If an operation in its short form, which returns a new request, has already completed, the callback still
     * runs, and until then {@link #isDone()} is false again. If an operation in its full form has already completed,
     * the callback misses that completion, so set it before starting the operation. The same holds for
     * {@link #reportTo} and {@link #countIn}: they report an earlier completion only of a short form.
     */
    Request onCompletion(@Nullable Consumer<Request> callback);

    /** Sets or removes the queue that gets an entry for each completion, and returns this request. */
    Request reportTo(@Nullable CompletionQueue queue);

    /** Sets or removes the counter that counts each completion, and returns this request. */
    Request countIn(@Nullable Counter counter);
}
