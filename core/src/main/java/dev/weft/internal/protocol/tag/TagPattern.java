package dev.weft.internal.protocol.tag;

/** What a receive or a probe looks for. */
record TagPattern(long tag, long mask) {
    /** This is the one rule of matching. */
    static boolean matches(long tag, long mask, long messageTag) {
        return ((tag ^ messageTag) & mask) == 0;
    }

    boolean matches(long messageTag) {
        return matches(tag, mask, messageTag);
    }
}
