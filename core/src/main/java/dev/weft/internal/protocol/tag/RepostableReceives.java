package dev.weft.internal.protocol.tag;

import dev.weft.Worker;
import dev.weft.internal.session.Session;
import dev.weft.internal.util.LongMap;
import java.util.ArrayList;
import java.util.List;

/**
 * The receives that are fetching an announced message, and can be posted again if the sender withdraws it. Each is kept by
 * its message. A receive loses that chance once a later message that it matches has gone to another receive, since the
 * two receives would then be filled out of order.
 */
final class RepostableReceives {
    /** Each match looks at all of those whose receives have masks or take one peer alone, so only the latest are kept. */
    private static final int MOST_MASKED = 64;

    /** Those whose receives have exact tags. A second one with the same tag ends the first. */
    private final LongMap<IncomingMessage> exact;

    private final List<IncomingMessage> masked = new ArrayList<>();

    /** Is asked for every message, and so is kept rather than worked out. */
    private boolean empty = true;

    RepostableReceives(long seed) {
        exact = new LongMap<>(seed);
    }

    boolean isEmpty() {
        return empty;
    }

    /** Adds a message whose own match has been {@linkplain #onMatched reported}. */
    void add(IncomingMessage message) {
        if (message.receive().mask == Worker.MASK_EXACT && message.receive().from == null) {
            exact.put(message.tag, message);
        } else {
            if (masked.size() == MOST_MASKED) {
                masked.removeFirst();
            }
            masked.add(message);
        }
        empty = false;
    }

    /** Returns whether the message was still one of these. */
    boolean remove(IncomingMessage message) {
        if (!empty && exact.get(message.tag) == message) {
            exact.remove(message.tag);
        } else if (!masked.remove(message)) {
            return false;
        }
        empty = masked.isEmpty() && exact.isEmpty();
        return true;
    }

    /** Notes that a message has gone to a receive, or has been claimed. */
    void onMatched(Session sender, long tag) {
        if (!empty) {
            removeMatching(sender, tag);
        }
    }

    private void removeMatching(Session sender, long tag) {
        exact.remove(tag);
        for (int index = masked.size() - 1; index >= 0; index--) {
            if (masked.get(index).receive().matches(sender, tag)) {
                masked.remove(index);
            }
        }
        empty = masked.isEmpty() && exact.isEmpty();
    }

    private static boolean overlaps(IncomingMessage message, long tag, long mask) {
        return TagPattern.matches(tag, message.receive().mask & mask, message.tag);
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
