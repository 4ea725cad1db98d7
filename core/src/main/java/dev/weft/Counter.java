package dev.weft;

import dev.weft.internal.request.DefaultCounter;
import java.time.Duration;

/**
 * Counts completions, when their number is all that matters. A request that has been counted is done, and its buffer
 * can be reused. Only one thread at a time may use the counter, as for its worker.
 */
public sealed interface Counter permits DefaultCounter {
    /** Returns how many operations succeeded. */
    long successes();

    /** Returns how many failed or were cancelled. */
    long errors();

    /**
     * Makes progress until there are {@code threshold} successes. Once the threshold is reached it returns true, even
     * if other operations have failed.
     *
     * @return false if the timeout expired first
     * @throws WeftException with the first error that no earlier wait has reported, after which all errors so far count
     *     as reported; or with {@link Status#INTERRUPTED}. Other operations may still own their buffers
     */
    boolean await(long threshold, Duration timeout);
}
