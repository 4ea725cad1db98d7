package dev.weft.collectives;

/**
 * The tags of a rank's worker, which carries nothing else. The context is a number that none of a rank's other groups has.
 *
 * <pre>
 * a collective's   1 (1 bit)   context (24)   a hash of the group's calls so far (39)
 * a transfer's     0 (1 bit)   context (24)   the sender's rank (16)   the user's tag (23)
 * </pre>
 */
final class Tags {
    static final int CONTEXT_LIMIT = 1 << 24;
    static final int RANK_LIMIT = 1 << 16;
    static final int USER_BITS = 23;
    static final long USER_MASK = (1L << USER_BITS) - 1;
    static final long SOURCE_MASK = (RANK_LIMIT - 1L) << USER_BITS;

    private static final int CONTEXT_SHIFT = 39;
    static final long CONTEXT_MASK = (CONTEXT_LIMIT - 1L) << CONTEXT_SHIFT;

    private Tags() {}

    static long ofCollective(int context, long chain) {
        return Long.MIN_VALUE | (long) context << CONTEXT_SHIFT | chain >>> (Long.SIZE - CONTEXT_SHIFT);
    }

    static long ofTransfer(int context, int source, int tag) {
        return (long) context << CONTEXT_SHIFT | (long) source << USER_BITS | tag;
    }

    static int context(long tag) {
        return (int) ((tag & CONTEXT_MASK) >>> CONTEXT_SHIFT);
    }

    static int source(long tag) {
        return (int) ((tag & SOURCE_MASK) >>> USER_BITS);
    }

    static int userTag(long tag) {
        return (int) (tag & USER_MASK);
    }
}
