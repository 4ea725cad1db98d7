package dev.weft.internal.util;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A hash table with primitive keys that allocates only to grow. Its seed keeps a peer from choosing collisions. */
public final class LongMap<V> {
    private static final int SMALLEST = 16;

    /** An emptied table that is larger than this is given back. */
    private static final int LARGEST_KEPT = 16 * 1024;

    private final long multiplier;
    private long[] keys = new long[SMALLEST];
    private @Nullable Object[] values = new Object[SMALLEST];
    private int size;

    public LongMap(long seed) {
        multiplier = seed | 1;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    @SuppressWarnings("unchecked")
    public @Nullable V get(long key) {
        return (V) values[find(key)];
    }

    public void put(long key, V value) {
        int slot = find(key);
        boolean added = values[slot] == null;
        keys[slot] = key;
        values[slot] = value;
        if (added && ++size > keys.length / 2) {
            resize(2 * keys.length);
        }
    }

    public void remove(long key) {
        int hole = find(key);
        if (values[hole] == null) {
            return;
        }
        // Later members of the same run move up, so that no lookup stops early at the hole.
        int mask = keys.length - 1;
        for (int slot = (hole + 1) & mask; values[slot] != null; slot = (slot + 1) & mask) {
            if (((slot - home(keys[slot])) & mask) >= ((slot - hole) & mask)) {
                keys[hole] = keys[slot];
                values[hole] = values[slot];
                hole = slot;
            }
        }
        values[hole] = null;
        if (--size == 0 && keys.length > LARGEST_KEPT) {
            resize(SMALLEST);
        }
    }

    /** Returns a snapshot. */
    @SuppressWarnings("unchecked")
    public List<V> values() {
        List<V> all = new ArrayList<>(size);
        for (Object value : values) {
            if (value != null) {
                all.add((V) value);
            }
        }
        return all;
    }

    private int find(long key) {
        int slot = home(key);
        while (values[slot] != null && keys[slot] != key) {
            slot = (slot + 1) & (keys.length - 1);
        }
        return slot;
    }

    private int home(long key) {
        long mixed = key * multiplier;
        return (int) (((mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L) >>> 32) & (keys.length - 1);
    }

    private void resize(int capacity) {
        long[] oldKeys = keys;
        @Nullable Object[] oldValues = values;
        keys = new long[capacity];
        values = new Object[capacity];
        for (int old = 0; old < oldKeys.length; old++) {
            if (oldValues[old] != null) {
                int slot = find(oldKeys[old]);
                keys[slot] = oldKeys[old];
                values[slot] = oldValues[old];
            }
        }
    }

    public int size() {
        return size;
    }
}
