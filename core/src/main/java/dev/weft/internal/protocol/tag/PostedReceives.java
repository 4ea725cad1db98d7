package dev.weft.internal.protocol.tag;

import dev.weft.Status;
import dev.weft.Worker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The receives that wait for a message. It is itself the table for exact tags, which saves a load for each message. */
final class PostedReceives extends ReceiveTable {
    private final MaskedReceives masked;

    /** A receive that was posted when there was no other. It is the earliest, and matches without any table. */
    private @Nullable TagReceive head;

    /** All receives by their numbers. It is kept only while a {@link WithheldSearch} needs it. */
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
    void number(TagReceive receive) {
        receive.sequence = nextSequence++;
    }

    /** Adds the receive that was {@linkplain #number numbered} last. */
    void post(TagReceive receive) {
        receive.posted = true;
        if (count++ == 0) {
            head = receive;
        } else if (receive.mask == Worker.MASK_EXACT) {
            add(receive);
        } else {
            masked.add(receive);
        }
    }

    /** Must follow {@link #post} between {@link #firstFrom} and {@link #dropOrder}. */
    void addToOrder(TagReceive receive) {
        if (order != null) {
            order.add(receive);
        }
    }

    /** Puts a receive back in the place that its number gives it. */
    void repost(TagReceive receive) {
        TagReceive first = head;
        if (first != null) {
            head = null;
            insert(first);
        }
        receive.posted = true;
        count++;
        insert(receive);
        addToOrder(receive);
    }

    private void insert(TagReceive receive) {
        if (receive.mask == Worker.MASK_EXACT) {
            restore(receive);
        } else {
            masked.restore(receive);
        }
    }

    /** Takes the earliest receive that matches a message's tag. */
    @Nullable
    TagReceive take(long tag) {
        TagReceive first = head;
        if (first != null && first.matches(tag)) {
            head = null;
            return release(first);
        }
        TagReceive earliest = findInTables(tag);
        if (earliest != null) {
            withdraw(earliest);
        }
        return earliest;
    }

    /** Returns the receive that {@link #take} would. */
    @Nullable
    TagReceive find(long tag) {
        TagReceive first = head;
        return first != null && first.matches(tag) ? first : findInTables(tag);
    }

    private @Nullable TagReceive findInTables(long tag) {
        return masked.isEmpty() ? first(tag) : masked.first(tag, first(tag));
    }

    void withdraw(TagReceive receive) {
        if (receive == head) {
            head = null;
        } else if (receive.mask == Worker.MASK_EXACT) {
            remove(receive);
        } else {
            masked.remove(receive);
        }
        release(receive);
    }

    private TagReceive release(TagReceive receive) {
        receive.posted = false;
        count--;
        if (order != null) {
            order.remove(receive);
        }
        return receive;
    }

    /** Returns the earliest receive whose number is at least this. It keeps track of them until {@link #dropOrder}. */
    @Nullable
    TagReceive firstFrom(long sequence) {
        if (order == null) {
            order = new PostingOrder(inOrder());
        }
        return order.firstFrom(sequence);
    }

    void dropOrder() {
        order = null;
    }

    void failAll(Status reason) {
        for (TagReceive receive : inOrder()) {
            withdraw(receive);
            receive.fail(reason);
        }
    }

    private List<TagReceive> inOrder() {
        List<TagReceive> all = new ArrayList<>(count);
        if (head != null) {
            all.add(head);
        }
        collect(all);
        masked.collect(all);
        all.sort(Comparator.comparingLong(receive -> receive.sequence));
        return all;
    }
}
