package dev.weft.bench.measure;

/** Where a ratio's confidence interval lies, relative to the least ratio that is acceptable. */
public enum Verdict {
    /** Wholly at or above it. */
    OK,

    /** On both sides of it, so more runs are needed. */
    UNCLEAR,

    /** Wholly below it. */
    SLOWER,

    /** A process failed or a message was wrong. */
    FAILED;

    static Verdict of(Estimate ratio, double least) {
        return ratio.low() >= least ? OK : ratio.high() < least ? SLOWER : UNCLEAR;
    }
}
