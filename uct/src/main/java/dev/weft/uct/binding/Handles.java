package dev.weft.uct.binding;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Small numbers that stand for objects where C or a peer needs a name for them. A lookup takes no lock. */
public final class Handles<T> {
    private final BitSet used = new BitSet();
    private volatile @Nullable Object[] objects = new Object[16];

    public synchronized int add(T object) {
        int handle = used.nextClearBit(0);
        used.set(handle);
        @Nullable Object[] table = handle < objects.length ? objects : Arrays.copyOf(objects, 2 * handle);
        table[handle] = object;
        objects = table;
        return handle;
    }

    public synchronized void remove(int handle) {
        used.clear(handle);
        objects[handle] = null;
    }

    /** Returns null for a handle that is not in use. */
    @SuppressWarnings("unchecked")
    public @Nullable T get(int handle) {
        @Nullable Object[] table = objects;
        return handle < table.length ? (T) table[handle] : null;
    }

    synchronized int size() {
        return used.cardinality();
    }
}
