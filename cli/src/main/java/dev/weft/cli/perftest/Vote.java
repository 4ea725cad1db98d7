package dev.weft.cli.perftest;

/** How all who take part in a test agree on its next round. Each calls the same method at the same step. */
interface Vote {
    /** Tells whether anyone wants to go on. */
    boolean anyContinues(boolean continues);

    /** Returns the smallest of the counts, or 0 if nobody wants to go on. */
    long agree(long count, boolean continues);
}
