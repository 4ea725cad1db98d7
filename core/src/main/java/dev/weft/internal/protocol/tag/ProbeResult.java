package dev.weft.internal.protocol.tag;

/** The earliest of one peer's withheld messages that matches what a probe looked for. */
record ProbeResult(WithheldSearch search, TagPattern pattern, long tag, long senderId, long length) {
    /** Tells whether it is also the earliest for this tag and mask, which holds if they match it and are no wider than the probe. */
    boolean isEarliestFor(long wantedTag, long mask) {
        return (pattern.mask() & ~mask) == 0 && TagPattern.matches(wantedTag, mask, tag);
    }

    IncomingMessage take() {
        return search.take(tag, senderId, length);
    }
}
