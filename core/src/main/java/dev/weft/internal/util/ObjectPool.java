package dev.weft.internal.util;

import java.util.ArrayDeque;
import java.util.function.Supplier;

/** Keeps a bounded number of objects for reuse, so that steady traffic allocates nothing and a burst is given back. */
public final class ObjectPool<T> {
    private static final int MOST = 4096;

    private final ArrayDeque<T> spare = new ArrayDeque<>();
    private final Supplier<T> factory;

    public ObjectPool(Supplier<T> factory) {

        this.factory = factory;
    }

    public T take() {
        T object = spare.pollLast();
        return object != null ? object : factory.get();
    }

    public void give(T object) {
        if (spare.size() < MOST) {
            spare.addLast(object);
        }
    }
}
