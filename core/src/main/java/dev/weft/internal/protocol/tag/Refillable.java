package dev.weft.internal.protocol.tag;

import dev.weft.Worker;
import dev.weft.internal.link.LongMap;
import org.jspecify.annotations.Nullable;

/**
 * The announced messages whose receives can go back to waiting if the sender withdraws them. That ends once a later
 * message that such a receive matches has gone to another, since the two would then be filled out of order.
 */
final class Refillable {
    /** Those whose receives have exact tags. A second one with the same tag ends the first. */
    private final LongMap<Arrival> exact;

    /** Only the latest of those whose receives have masks, so that a match never has to search. */
    private @Nullable Arrival masked;

    private boolean empty = true;

    Refillable(long seed) {
        exact = new LongMap<>(seed);
    }

    boolean isEmpty() {
        return empty;
    }

    /** Adds a message whose own match has been {@linkplain #onMatched reported}. */
    void add(Arrival arrival) {
        if (arrival.receiveMask == Worker.MASK_EXACT) {
            exact.put(arrival.tag, arrival);
        } else {
            masked = arrival;
        }
        empty = false;
    }

    /** Returns whether the message was still one of these. */
    boolean remove(Arrival arrival) {
        if (arrival == masked) {
            masked = null;
        } else if (!empty && exact.get(arrival.tag) == arrival) {
            exact.remove(arrival.tag);
        } else {
            return false;
        }
        empty = masked == null && exact.isEmpty();
        return true;
    }

    /** Notes that a message with this tag has gone to a receive, or has been claimed. */
    void onMatched(long tag) {
        if (!empty) {
            exact.remove(tag);
            if (masked != null && ((masked.tag ^ tag) & masked.receiveMask) == 0) {
                masked = null;
            }
            empty = masked == null && exact.isEmpty();
        }
    }

    /** Tells whether a message for this tag and mask could change anything here. */
    boolean mayOverlap(long tag, long mask) {
        if (masked != null && ((masked.tag ^ tag) & masked.receiveMask & mask) == 0) {
            return true;
        }
        return mask == Worker.MASK_EXACT ? exact.get(tag) != null : !exact.isEmpty();
    }
}
