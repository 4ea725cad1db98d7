package dev.weft.internal.protocol.tag;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The receives with one tag and mask, in order of posting. It is an array rather than a linked queue, because each
 * reference store costs a garbage collector's write barrier. A cancelled receive leaves a hole, but never at either end.
 */
final class ReceiveQueue {
    private static final int SMALLEST = 2;
    private static final int LARGEST_KEPT = 1024;

    /** The tag's bits under the mask. */
    long key;

    private @Nullable TagReceive[] slots = new TagReceive[SMALLEST];
    private int slotMask = SMALLEST - 1;
    private int head;
    private int tail;
    private int holes;

    boolean isEmpty() {
        return head == tail;
    }

    @Nullable
    TagReceive first() {
        return slots[head & slotMask];
    }

    void add(TagReceive receive) {
        makeRoom();
        place(receive, tail++);
    }

    /** Adds a receive in the place that its {@code sequence} gives it, which is mostly the first. */
    void restore(TagReceive receive) {
        makeRoom();
        int place = --head;
        for (; place + 1 != tail; place++) {
            TagReceive next = slots[(place + 1) & slotMask];
            if (next == null) {
                slots[place & slotMask] = null;
            } else if (next.sequence < receive.sequence) {
                place(next, place);
            } else {
                break;
            }
        }
        place(receive, place);
    }

    void collect(List<TagReceive> receives) {
        for (int place = head; place != tail; place++) {
            TagReceive receive = slots[place & slotMask];
            if (receive != null) {
                receives.add(receive);
            }
        }
    }

    private void makeRoom() {
        if (tail - head == slots.length) {
            rebuild(holes > slots.length / 2 ? slots.length : 2 * slots.length);
        }
    }

    private void place(TagReceive receive, int place) {
        receive.queueSlot = place;
        slots[place & slotMask] = receive;
    }

    void remove(TagReceive receive) {
        slots[receive.queueSlot & slotMask] = null;
        if (receive.queueSlot == head && holes == 0) {
            head++;
        } else {
            holes++;
            trim();
        }
    }

    /** Gives back the room that a burst took. */
    void shrink() {
        if (slots.length > LARGEST_KEPT) {
            rebuild(SMALLEST);
        }
    }

    private void trim() {
        for (; head != tail && slots[head & slotMask] == null; head++) {
            holes--;
        }
        for (; head != tail && slots[(tail - 1) & slotMask] == null; tail--) {
            holes--;
        }
    }

    private void rebuild(int capacity) {
        @Nullable TagReceive[] old = slots;
        int count = tail - head;
        int start = head;
        slots = new TagReceive[capacity];
        slotMask = capacity - 1;
        head = 0;
        tail = 0;
        holes = 0;
        for (int index = 0; index < count; index++) {
            TagReceive receive = old[(start + index) & (old.length - 1)];
            if (receive != null) {
                add(receive);
            }
        }
    }
}
