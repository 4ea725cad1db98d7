package dev.weft.internal.protocol.tag;

import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.internal.link.ChainMap;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Stage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The receives that wait for a message. There is one hash table for each mask in use, so a match costs one lookup for
 * each mask, however many receives are posted.
 */
final class PostedReceives {
    private static final int MASKS_KEPT = 8;

    private record Group(long mask, ChainMap<Operation> byTag) {}

    private final long seed;
    private final ChainMap<Operation> exact;
    private final List<Group> masked = new ArrayList<>();
    private long nextSequence;
    private int count;

    PostedReceives(long seed) {
        this.seed = seed;
        exact = new ChainMap<>(seed);
    }

    int count() {
        return count;
    }

    void add(Operation receive) {
        receive.stage = Stage.POSTED;
        receive.sequence = nextSequence++;
        table(receive.mask).add(receive.tag & receive.mask, receive);
        count++;
    }

    /** Takes the earliest receive that matches a message's tag. */
    @Nullable
    Operation take(long tag) {
        Operation earliest = exact.first(tag);
        ChainMap<Operation> home = exact;
        for (int index = 0; index < masked.size(); index++) {
            Group group = masked.get(index);
            Operation candidate = group.byTag.first(tag & group.mask);
            if (candidate != null && (earliest == null || candidate.sequence < earliest.sequence)) {
                earliest = candidate;
                home = group.byTag;
            }
        }
        if (earliest != null) {
            remove(home, earliest);
        }
        return earliest;
    }

    void remove(Operation receive) {
        remove(table(receive.mask), receive);
    }

    void failAll(Status reason) {
        failAll(exact, reason);
        masked.forEach(group -> failAll(group.byTag, reason));
    }

    private void failAll(ChainMap<Operation> table, Status reason) {
        for (Operation first : table.firsts()) {
            long key = first.tag & first.mask;
            for (Operation receive = first; receive != null; receive = table.first(key)) {
                remove(table, receive);
                receive.fail(reason);
            }
        }
    }

    private void remove(ChainMap<Operation> table, Operation receive) {
        table.remove(receive.tag & receive.mask, receive);
        receive.stage = Stage.RUNNING;
        count--;
    }

    private ChainMap<Operation> table(long mask) {
        return mask == Worker.EXACT_TAG ? exact : maskedTable(mask);
    }

    private ChainMap<Operation> maskedTable(long mask) {
        for (int index = 0; index < masked.size(); index++) {
            if (masked.get(index).mask == mask) {
                return masked.get(index).byTag;
            }
        }
        // A few empty tables stay, for programs that alternate between masks.
        if (masked.size() >= MASKS_KEPT) {
            masked.removeIf(group -> group.byTag.isEmpty());
        }
        masked.add(new Group(mask, new ChainMap<>(seed)));
        return masked.getLast().byTag;
    }
}
