package dev.weft.internal.protocol.tag;

import dev.weft.Worker;
import dev.weft.internal.util.IntrusiveQueueMap;
import dev.weft.internal.util.LongMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The posted receives whose mask is not exact. A mask that is used much has a table of its own, which costs each message
 * one lookup. The others share a table on the bits that they have in common, so that their number costs nothing.
 */
final class MaskedReceives {
    /** So many masks get a table at once, and keep it while it is empty. */
    private static final int FEW = 8;

    private final long seed;
    private final List<ReceiveTable> tables = new ArrayList<>();

    /** How many receives of each mask are in the shared table. */
    private final LongMap<Integer> sharers;

    private IntrusiveQueueMap<TagReceive> shared;
    private long commonBits = Worker.MASK_EXACT;
    private int count;

    MaskedReceives(long seed) {
        this.seed = seed;
        sharers = new LongMap<>(seed);
        shared = new IntrusiveQueueMap<>(seed);
    }

    boolean isEmpty() {
        return count == 0;
    }

    void add(TagReceive receive) {
        count++;
        ReceiveTable table = table(receive.mask);
        if (table == null && tables.size() >= FEW) {
            tables.removeIf(ReceiveTable::isEmpty);
            int earlier = Objects.requireNonNullElse(sharers.get(receive.mask), 0);
            // Each table costs every message a lookup, so the more there are, the more receives a new one has to serve.
            if (tables.size() >= FEW && earlier <= tables.size() / FEW) {
                sharers.put(receive.mask, earlier + 1);
                share(receive);
                return;
            }
        }
        receive.inSharedTable = false;
        (table != null ? table : newTable(receive.mask)).add(receive);
    }

    /** Adds a receive that was posted before others. */
    void restore(TagReceive receive) {
        count++;
        receive.inSharedTable = false;
        ReceiveTable table = table(receive.mask);
        (table != null ? table : newTable(receive.mask)).restore(receive);
    }

    void remove(TagReceive receive) {
        if (!receive.inSharedTable) {
            Objects.requireNonNull(table(receive.mask)).remove(receive);
        } else {
            unshare(receive);
        }
        if (--count == 0 && tables.size() > FEW) {
            tables.clear();
        }
    }

    /** Returns the earliest receive that matches a message's tag, among these and one other. */
    @Nullable
    TagReceive first(long tag, @Nullable TagReceive other) {
        TagReceive earliest = sharers.isEmpty() ? other : earlier(other, firstShared(tag));
        for (int index = 0; index < tables.size(); index++) {
            earliest = earlier(earliest, tables.get(index).first(tag));
        }
        return earliest;
    }

    void collect(List<TagReceive> receives) {
        tables.forEach(table -> table.collect(receives));
        receives.addAll(shared.all());
    }

    static @Nullable TagReceive earlier(@Nullable TagReceive one, @Nullable TagReceive other) {
        return one == null || (other != null && other.sequence < one.sequence) ? other : one;
    }

    private @Nullable TagReceive firstShared(long tag) {
        TagReceive first = shared.first(tag & commonBits);
        TagReceive receive = first;
        while (receive != null && !TagPattern.matches(receive.tag, receive.mask, tag)) {
            receive = shared.after(receive, Objects.requireNonNull(first));
        }
        return receive;
    }

    private void share(TagReceive receive) {
        if ((commonBits & ~receive.mask) != 0) {
            // Each rebuild drops a common bit, so there are at most 64.
            List<TagReceive> all = shared.all();
            all.sort(Comparator.comparingLong(each -> each.sequence));
            all.forEach(TagReceive::unlink);
            commonBits &= receive.mask;
            shared = new IntrusiveQueueMap<>(seed);
            all.forEach(each -> shared.add(each.tag & commonBits, each));
        }
        receive.inSharedTable = true;
        shared.add(receive.tag & commonBits, receive);
    }

    private void unshare(TagReceive receive) {
        shared.remove(receive.tag & commonBits, receive);
        int left = Objects.requireNonNull(sharers.get(receive.mask)) - 1;
        if (left > 0) {
            sharers.put(receive.mask, left);
        } else {
            sharers.remove(receive.mask);
            commonBits = sharers.isEmpty() ? Worker.MASK_EXACT : commonBits;
        }
    }

    private @Nullable ReceiveTable table(long mask) {
        for (int index = 0; index < tables.size(); index++) {
            if (tables.get(index).mask == mask) {
                return tables.get(index);
            }
        }
        return null;
    }

    private ReceiveTable newTable(long mask) {
        tables.add(new ReceiveTable(mask, seed));
        return tables.getLast();
    }
}
