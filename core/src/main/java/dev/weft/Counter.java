package dev.weft;

import dev.weft.internal.link.Tally;
import java.time.Duration;

/** Counts completions, when their number is all that matters. */
public sealed interface Counter permits Tally {
    /** Returns how many operations succeeded. */
    long successes();

    /** Returns how many failed or were cancelled. */
    long errors();

    /**
     * Makes progress until there are {@code threshold} successes, an error that no earlier wait has reported, or the
     * time is up.
     *
     * @return whether the threshold was reached
     */
    boolean await(long threshold, Duration timeout);
}
