package dev.weft.internal.memory;

/** Sizes of blocks. There are eight to each doubling, so at most 1/8 is waste. */
final class SizeClasses {
    private static final int SMALLEST = 64;
    private static final int STEP_BITS = 3;

    private SizeClasses() {}

    static int roundUp(int length) {
        int atLeast = Math.max(length, SMALLEST);
        int step = Integer.highestOneBit(atLeast) >> STEP_BITS;
        return (atLeast + step - 1) & -step;
    }

    /** Numbers the results of {@link #roundUp}. */
    static int indexOf(int capacity) {
        int shift = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(capacity) - STEP_BITS;
        return (shift << STEP_BITS) + (capacity >> shift);
    }
}
