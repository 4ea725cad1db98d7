package dev.weft.internal.protocol.tag;

import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;

/** A message that its sender withholds, and that is that sender's earliest for what a probe looked for. */
record Sighting(WithheldSearch search, Pattern pattern, long tag, long senderId, long length) {
    /** Tells whether it is also the earliest for this tag and mask, which holds if those ask for no less. */
    boolean isEarliestFor(long wantedTag, long mask) {
        return (pattern.mask() & ~mask) == 0 && ((wantedTag ^ tag) & mask) == 0;
    }

    /** Only a faulty peer has announced it as well, and that must not make a user's receive throw. */
    boolean canBeTaken() {
        return !RendezvousReceiver.isAnnounced(search.link(), senderId);
    }

    Arrival take() {
        return search.take(tag, senderId, length);
    }
}
