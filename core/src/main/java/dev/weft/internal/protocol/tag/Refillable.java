package dev.weft.internal.protocol.tag;

import dev.weft.Worker;
import dev.weft.internal.util.LongMap;
import java.util.ArrayList;
import java.util.List;

/**
 * The announced messages whose receives can go back to waiting if the sender withdraws them. That ends once a later
 * message that such a receive matches has gone to another, since the two would then be filled out of order.
 */
final class Refillable {
    /** Each match looks at all of those whose receives have masks, so only the latest are kept. */
    private static final int MOST_MASKED = 64;

    /** Those whose receives have exact tags. A second one with the same tag ends the first. */
    private final LongMap<Arrival> exact;

    private final List<Arrival> masked = new ArrayList<>();
    private final TagMatcher matcher;

    Refillable(long seed, TagMatcher matcher) {
        this.matcher = matcher;
        exact = new LongMap<>(seed);
    }

    /** Adds a message whose own match has been {@linkplain #onMatched reported}. */
    void add(Arrival arrival) {
        if (arrival.dependence().receiveMask == Worker.MASK_EXACT) {
            exact.put(arrival.tag, arrival);
        } else {
            if (masked.size() == MOST_MASKED) {
                masked.removeFirst();
            }
            masked.add(arrival);
        }
        matcher.refilling = true;
    }

    /** Returns whether the message was still one of these. */
    boolean remove(Arrival arrival) {
        if (matcher.refilling && exact.get(arrival.tag) == arrival) {
            exact.remove(arrival.tag);
        } else if (!masked.remove(arrival)) {
            return false;
        }
        matcher.refilling = !masked.isEmpty() || !exact.isEmpty();
        return true;
    }

    /** Notes that a message with this tag has gone to a receive, or has been claimed. */
    void onMatched(long tag) {
        if (matcher.refilling) {
            removeMatching(tag);
        }
    }

    private void removeMatching(long tag) {
        exact.remove(tag);
        for (int index = masked.size() - 1; index >= 0; index--) {
            if (overlaps(masked.get(index), tag, Worker.MASK_EXACT)) {
                masked.remove(index);
            }
        }
        matcher.refilling = !masked.isEmpty() || !exact.isEmpty();
    }

    private static boolean overlaps(Arrival arrival, long tag, long mask) {
        return ((arrival.tag ^ tag) & arrival.dependence().receiveMask & mask) == 0;
    }

    /** Tells whether a message for this tag and mask could change anything here. */
    boolean mayOverlap(long tag, long mask) {
        for (int index = 0; index < masked.size(); index++) {
            if (overlaps(masked.get(index), tag, mask)) {
                return true;
            }
        }
        return mask == Worker.MASK_EXACT ? exact.get(tag) != null : !exact.isEmpty();
    }
}
