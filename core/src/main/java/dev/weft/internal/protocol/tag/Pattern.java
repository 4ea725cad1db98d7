package dev.weft.internal.protocol.tag;

/** What a receive or a probe looks for. */
record Pattern(long tag, long mask) {
    boolean matches(long messageTag) {
        return ((tag ^ messageTag) & mask) == 0;
    }
}
