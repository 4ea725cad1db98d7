package dev.weft.internal.protocol.tag;

import dev.weft.internal.session.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The receives with one tag and mask, in order of posting. It is an array rather than a chain, because each reference
 * store costs a collector's barrier. A cancelled receive leaves a hole, but never at either end.
 */
final class ReceiveQueue {
    private static final int SMALLEST = 2;
    private static final int LARGEST_KEPT = 1024;

    /** The tag's bits under the mask. */
    long key;

    private @Nullable Operation[] slots = new Operation[SMALLEST];
    private int slotMask = SMALLEST - 1;
    private int head;
    private int tail;
    private int holes;

    boolean isEmpty() {
        return head == tail;
    }

    @Nullable
    Operation first() {
        return slots[head & slotMask];
    }

    /** Adds a receive, and notes its place in its {@code variant}. */
    void add(Operation receive) {
        makeRoom();
        place(receive, tail++);
    }

    /** Adds a receive in the place that its {@code sequence} gives it, which is mostly the first. */
    void restore(Operation receive) {
        makeRoom();
        int place = --head;
        for (; place + 1 != tail; place++) {
            Operation next = slots[(place + 1) & slotMask];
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

    void collect(List<Operation> receives) {
        for (int place = head; place != tail; place++) {
            Operation receive = slots[place & slotMask];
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

    private void place(Operation receive, int place) {
        receive.variant = place;
        slots[place & slotMask] = receive;
    }

    void remove(Operation receive) {
        slots[receive.variant & slotMask] = null;
        if (receive.variant == head && holes == 0) {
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
        @Nullable Operation[] old = slots;
        int count = tail - head;
        int start = head;
        slots = new Operation[capacity];
        slotMask = capacity - 1;
        head = 0;
        tail = 0;
        holes = 0;
        for (int index = 0; index < count; index++) {
            Operation receive = old[(start + index) & (old.length - 1)];
            if (receive != null) {
                add(receive);
            }
        }
    }
}
