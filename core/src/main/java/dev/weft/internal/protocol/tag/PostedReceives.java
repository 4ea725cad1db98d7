package dev.weft.internal.protocol.tag;

import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Stage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The receives that wait for a message, numbered in their {@code sequence}. It is itself the table for exact tags. */
final class PostedReceives extends ReceiveTable {
    private final MaskedReceives masked;

    /** A receive that was posted when there was no other. It is earlier than all in the tables, and in none of them. */
    private @Nullable Operation leader;

    /** Kept only while somebody needs it. */
    private @Nullable PostingOrder order;

    private long nextSequence;
    private int count;

    PostedReceives(long seed) {
        super(Worker.MASK_EXACT, seed);
        masked = new MaskedReceives(seed);
    }

    int count() {
        return count;
    }

    long nextSequence() {
        return nextSequence;
    }

    /** Gives a new receive its place in the order, whether or not it will have to wait. */
    void number(Operation receive) {
        receive.sequence = nextSequence++;
    }

    /** Adds the receive that was {@linkplain #number numbered} last. */
    void post(Operation receive) {
        receive.stage = Stage.POSTED;
        if (count++ == 0) {
            leader = receive;
        } else if (receive.mask == Worker.MASK_EXACT) {
            add(receive);
        } else {
            masked.add(receive);
        }
    }

    /** Must follow {@link #post} between {@link #firstFrom} and {@link #dropOrder}. */
    void addToOrder(Operation receive) {
        if (order != null) {
            order.add(receive);
        }
    }

    /** Puts a receive back in the place that its number gives it. */
    void repost(Operation receive) {
        Operation first = leader;
        if (first != null) {
            leader = null;
            insert(first);
        }
        receive.stage = Stage.POSTED;
        count++;
        insert(receive);
        addToOrder(receive);
    }

    private void insert(Operation receive) {
        if (receive.mask == Worker.MASK_EXACT) {
            restore(receive);
        } else {
            masked.restore(receive);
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
        Operation earliest = findFiled(tag);
        if (earliest != null) {
            withdraw(earliest);
        }
        return earliest;
    }

    /** Returns the receive that {@link #take} would. */
    @Nullable
    Operation find(long tag) {
        Operation first = leader;
        return first != null && ((first.tag ^ tag) & first.mask) == 0 ? first : findFiled(tag);
    }

    private @Nullable Operation findFiled(long tag) {
        return masked.isEmpty() ? first(tag) : masked.first(tag, first(tag));
    }

    void withdraw(Operation receive) {
        if (receive == leader) {
            leader = null;
        } else if (receive.mask == Worker.MASK_EXACT) {
            remove(receive);
        } else {
            masked.remove(receive);
        }
        release(receive);
    }

    private Operation release(Operation receive) {
        receive.stage = Stage.RUNNING;
        receive.tag = 0;
        count--;
        if (order != null) {
            order.remove(receive);
        }
        return receive;
    }

    /** Returns the earliest receive whose number is at least this. It keeps track of them until {@link #dropOrder}. */
    @Nullable
    Operation firstFrom(long sequence) {
        if (order == null) {
            order = new PostingOrder(inOrder());
        }
        return order.firstFrom(sequence);
    }

    void dropOrder() {
        order = null;
    }

    void failAll(Status reason) {
        for (Operation receive : inOrder()) {
            withdraw(receive);
            receive.fail(reason);
        }
    }

    private List<Operation> inOrder() {
        List<Operation> all = new ArrayList<>(count);
        if (leader != null) {
            all.add(leader);
        }
        collect(all);
        masked.collect(all);
        all.sort(Comparator.comparingLong(receive -> receive.sequence));
        return all;
    }
}
