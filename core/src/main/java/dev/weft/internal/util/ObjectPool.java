package dev.weft.internal.util;

import java.util.ArrayDeque;
import java.util.function.Supplier;

/** Keeps a bounded number of objects for reuse, so that steady traffic allocates nothing and a burst is given back. */
public final class ObjectPool<T> {
    private static final int MOST = 4096;

    private final ArrayDeque<T> spare = new ArrayDeque<>();
    private final Supplier<T> factory;
    private final int most;

    public ObjectPool(Supplier<T> factory) {
        this(factory, MOST);
    }

    public ObjectPool(Supplier<T> factory, int most) {
        this.factory = factory;
        this.most = most;
    }

    public T take() {
        T object = spare.pollLast();
        return object != null ? object : factory.get();
    }

    public void give(T object) {
        if (spare.size() < most) {
            spare.addLast(object);
        }
    }
}
