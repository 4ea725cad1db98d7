package dev.weft.internal.util;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Gives out the ids by which peers name our endpoints and requests: a generation in the high half and a slot's index in the low. An id is never 0,
 * and a stale one finds nothing.
 */
public final class IdTable<V> {
    private long[] ids = new long[16];
    private @Nullable Object[] values = new Object[16];
    private int[] freeSlots = new int[16];
    private int freeCount;
    private int usedSlots;
    private int generation;

    public IdTable(long seed) {
        generation = (int) seed;
    }

    public long add(V value) {
        int slot = freeCount > 0 ? freeSlots[--freeCount] : usedSlots++;
        if (slot == ids.length) {
            ids = Arrays.copyOf(ids, 2 * slot);
            values = Arrays.copyOf(values, 2 * slot);
            freeSlots = Arrays.copyOf(freeSlots, 2 * slot);
        }
        // Native UCX takes an id without the low bit for a pointer.
        long id = (long) generation++ << 32 | (long) slot << 1 | 1;
        ids[slot] = id;
        values[slot] = value;
        return id;
    }

    @SuppressWarnings("unchecked")
    public @Nullable V get(long id) {
        int slot = slotOf(id);
        return slot < usedSlots && ids[slot] == id ? (V) values[slot] : null;
    }

    public void remove(long id) {
        int slot = slotOf(id);
        ids[slot] = 0;
        values[slot] = null;
        freeSlots[freeCount++] = slot;
    }

    /** Returns one more than the highest slot that has been used. */
    public int slots() {
        return usedSlots;
    }

    @SuppressWarnings("unchecked")
    public @Nullable V at(int slot) {
        return (V) values[slot];
    }

    /** Returns a small number that no other current id has. */
    public static int slotOf(long id) {
        return (int) id >>> 1;
    }
}
