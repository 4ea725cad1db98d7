package dev.weft;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * {@link WorkerThread#await} gave up, but its operation could not be cancelled and <em>still owns its buffer</em>. Wait
 * for {@link #outcome()}, or end the operation sooner by {@linkplain Endpoint#abort() aborting} its endpoint.
 */
public final class UnfinishedException extends Exception {
    private static final long serialVersionUID = 1;

    private final transient @Nullable CompletableFuture<Completion> outcome;

    UnfinishedException(Status reason, CompletableFuture<Completion> outcome) {
        super(reason + "; the operation goes on, and owns its buffer until outcome() completes");
        this.outcome = outcome;
    }

    /**
     * Returns the future that completes when the operation has ended.
     *
     * @throws IllegalStateException if this exception was deserialized
     */
    public CompletableFuture<Completion> outcome() {
        if (outcome == null) {
            throw new IllegalStateException("the operation stayed behind when this exception was serialized");
        }
        return outcome;
    }
}
