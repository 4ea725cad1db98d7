package dev.weft;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A wait timed out or was interrupted, but its operation continues and <em>still owns its buffer</em>. Wait again,
 * {@linkplain Request#cancel() cancel} it, or {@linkplain Endpoint#abort() abort} its endpoint. It is not a
 * {@link WeftException}, so that code which frees a buffer on failure cannot catch it by mistake. Any thread may use
 * it.
 */
public final class UnfinishedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int code;
    private final transient @Nullable Status reason;
    private final transient @Nullable CompletableFuture<Completion> outcome;

    /** Creates an exception for a wait on a {@link Request}. */
    public UnfinishedException(Status reason) {
        this(reason, null);
    }

    UnfinishedException(Status reason, @Nullable CompletableFuture<Completion> outcome) {
        super(reason + "; the operation goes on, and owns its buffer until "
                + (outcome == null ? "its request is done" : "outcome() completes"));
        this.code = reason.code();
        this.reason = reason;
        this.outcome = outcome;
    }

    /**
     * Returns why the wait ended, such as {@link Status#TIMED_OUT} or {@link Status#INTERRUPTED}. After deserialization
     * it is the general status for its code.
     */
    public Status reason() {
        return reason != null ? reason : Status.ofCode(code);
    }

    /**
     * Returns the future that completes when an operation of {@link WorkerThread#await} has ended. The result is empty
     * after a wait on a {@link Request}, which can be asked directly, and after deserialization.
     */
    public Optional<CompletableFuture<Completion>> outcome() {
        return Optional.ofNullable(outcome);
    }
}
