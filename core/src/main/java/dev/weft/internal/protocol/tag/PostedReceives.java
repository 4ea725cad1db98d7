package dev.weft.internal.protocol.tag;

import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Stage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The receives that wait for a message. There is one hash table for each mask in use, so a match costs one lookup for
 * each mask, however many receives are posted. It is itself the table for exact tags.
 */
final class PostedReceives extends ReceiveTable {
    /** This many tables stay when they are empty, for programs that alternate between masks. */
    private static final int MASKS_KEPT = 8;

    private final long seed;
    private final List<ReceiveTable> masked = new ArrayList<>();

    /** A receive that was posted when there was no other. It is earlier than all in the tables, and in none of them. */
    private @Nullable Operation leader;

    private long nextSequence;
    private int count;
    private int maskedCount;

    PostedReceives(long seed) {
        super(Worker.MASK_EXACT, seed);
        this.seed = seed;
    }

    int count() {
        return count;
    }

    void post(Operation receive) {
        receive.stage = Stage.POSTED;
        if (count++ == 0) {
            leader = receive;
        } else {
            file(receive);
        }
    }

    private void file(Operation receive) {
        receive.sequence = nextSequence++;
        if (receive.mask == Worker.MASK_EXACT) {
            add(receive);
        } else {
            maskedTable(receive.mask).add(receive);
            maskedCount++;
        }
    }

    /** Takes the earliest receive that matches a message's tag. */
    @Nullable
    Operation take(long tag) {
        Operation first = leader;
        if (first != null && ((first.tag ^ tag) & first.mask) == 0) {
            leader = null;
            return release(first);
        }
        return takeFiled(tag);
    }

    private @Nullable Operation takeFiled(long tag) {
        Operation earliest = first(tag);
        if (maskedCount > 0) {
            earliest = earliestOfAll(tag, earliest);
        }
        if (earliest != null) {
            withdraw(earliest);
        }
        return earliest;
    }

    void withdraw(Operation receive) {
        if (receive == leader) {
            leader = null;
        } else if (receive.mask == Worker.MASK_EXACT) {
            remove(receive);
        } else {
            maskedTable(receive.mask).remove(receive);
            maskedCount--;
        }
        release(receive);
    }

    private Operation release(Operation receive) {
        receive.stage = Stage.RUNNING;
        receive.tag = 0;
        count--;
        return receive;
    }

    void failAll(Status reason) {
        Operation first = leader;
        if (first != null) {
            withdraw(first);
            first.fail(reason);
        }
        failAll(this, reason);
        masked.forEach(table -> failAll(table, reason));
    }

    private void failAll(ReceiveTable table, Status reason) {
        for (ReceiveQueue queue : table.queues()) {
            for (Operation receive = queue.first(); receive != null; receive = queue.first()) {
                withdraw(receive);
                receive.fail(reason);
            }
        }
    }

    private @Nullable Operation earliestOfAll(long tag, @Nullable Operation earliestExact) {
        Operation earliest = earliestExact;
        for (int index = 0; index < masked.size(); index++) {
            Operation candidate = masked.get(index).first(tag);
            if (candidate != null && (earliest == null || candidate.sequence < earliest.sequence)) {
                earliest = candidate;
            }
        }
        return earliest;
    }

    private ReceiveTable maskedTable(long mask) {
        for (int index = 0; index < masked.size(); index++) {
            if (masked.get(index).mask == mask) {
                return masked.get(index);
            }
        }
        if (masked.size() >= MASKS_KEPT) {
            masked.removeIf(ReceiveTable::isEmpty);
        }
        masked.add(new ReceiveTable(mask, seed));
        return masked.getLast();
    }
}
