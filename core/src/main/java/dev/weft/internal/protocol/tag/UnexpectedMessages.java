package dev.weft.internal.protocol.tag;

import dev.weft.Worker;
import dev.weft.internal.link.Chain;
import dev.weft.internal.link.ChainMap;
import dev.weft.internal.link.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The messages that wait for a receive, by tag and in order of arrival. */
final class UnexpectedMessages {
    private final ChainMap<Arrival> byTag;
    private final Chain<Arrival.Turn> inOrder = new Chain<>();
    private int count;

    UnexpectedMessages(long seed) {
        byTag = new ChainMap<>(seed);
    }

    int count() {
        return count;
    }

    void add(Arrival arrival) {
        byTag.add(arrival.tag, arrival);
        inOrder.add(arrival.turn);
        count++;
    }

    /** Returns the earliest message that matches. */
    @Nullable
    Arrival find(long tag, long mask) {
        if (count == 0) {
            return null;
        }
        if (mask == Worker.MASK_EXACT) {
            return byTag.first(tag);
        }
        for (Arrival.Turn turn = inOrder.first(); turn != null; turn = inOrder.after(turn)) {
            if (((turn.arrival.tag ^ tag) & mask) == 0) {
                return turn.arrival;
            }
        }
        return null;
    }

    @Nullable
    Arrival findAnnounced(Link link, long tag, long senderId) {
        for (Arrival arrival = byTag.first(tag); arrival != null; arrival = byTag.after(tag, arrival)) {
            if (arrival.announced && arrival.link == link && arrival.senderId == senderId) {
                return arrival;
            }
        }
        return null;
    }

    void remove(Arrival arrival) {
        byTag.remove(arrival.tag, arrival);
        arrival.turn.unlink();
        count--;
    }

    /** Takes out the messages that pass a test. */
    List<Arrival> removeAll(Predicate<Arrival> test) {
        List<Arrival> removed = new ArrayList<>();
        for (Arrival.Turn turn = inOrder.first(); turn != null; turn = inOrder.after(turn)) {
            if (test.test(turn.arrival)) {
                removed.add(turn.arrival);
            }
        }
        removed.forEach(this::remove);
        return removed;
    }
}
