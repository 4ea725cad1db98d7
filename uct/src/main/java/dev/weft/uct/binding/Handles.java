package dev.weft.uct.binding;

import java.util.BitSet;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Small numbers by which upcalls find their objects, since C cannot hold a reference. A lookup takes no lock. */
final class Handles<T> {
    private final BitSet used = new BitSet();
    private volatile AtomicReferenceArray<@Nullable T> objects = new AtomicReferenceArray<>(16);

    synchronized int add(T object) {
        int handle = used.nextClearBit(0);
        used.set(handle);
        if (handle == objects.length()) {
            AtomicReferenceArray<@Nullable T> larger = new AtomicReferenceArray<>(2 * handle);
            for (int index = 0; index < handle; index++) {
                larger.set(index, objects.get(index));
            }
            objects = larger;
        }
        objects.set(handle, object);
        return handle;
    }

    synchronized void remove(int handle) {
        used.clear(handle);
        objects.set(handle, null);
    }

    /** Returns null for a handle that is not in use. */
    @Nullable
    T get(int handle) {
        AtomicReferenceArray<@Nullable T> table = objects;
        return handle < table.length() ? table.get(handle) : null;
    }

    synchronized int size() {
        return used.cardinality();
    }
}
