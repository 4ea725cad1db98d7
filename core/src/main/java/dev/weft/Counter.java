package dev.weft;

import dev.weft.internal.session.Tally;
import java.time.Duration;

/**
 * Counts completions, when their number is all that matters. A request that has been counted is done, and its buffer
 * free. The counter serves its worker's one thread at a time.
 */
public sealed interface Counter permits Tally {
    /** Returns how many operations succeeded. */
    long successes();

    /** Returns how many failed or were cancelled. */
    long errors();

    /**
     * Makes progress until there are {@code threshold} successes. Once there are, it returns true whatever has failed.
     *
     * @return false if the time ran out first
     * @throws WeftException with the first error that no earlier wait has reported, which counts as reporting all
     *     errors so far; or with {@link Status#INTERRUPTED}. Other operations may still own their buffers
     */
    boolean await(long threshold, Duration timeout);
}
