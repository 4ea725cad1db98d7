package dev.weft.internal.protocol.tag;

import dev.weft.internal.util.LongMap;
import dev.weft.internal.util.ObjectPool;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The receives with one mask. The queue that was posted to last is kept outside the map, so a program with one tag needs no lookup. */
sealed class ReceiveTable permits PostedReceives {
    final long mask;

    private final LongMap<ReceiveQueue> others;
    private final ObjectPool<ReceiveQueue> spares = new ObjectPool<>(ReceiveQueue::new);
    private ReceiveQueue recent = new ReceiveQueue();

    ReceiveTable(long mask, long seed) {
        this.mask = mask;
        others = new LongMap<>(seed);
    }

    boolean isEmpty() {
        return recent.isEmpty() && others.isEmpty();
    }

    /** Returns the earliest receive that matches a message's tag. */
    @Nullable
    final TagReceive first(long tag) {
        long key = tag & mask;
        ReceiveQueue queue = key == recent.key ? recent : others.get(key);
        return queue == null ? null : queue.first();
    }

    final void add(TagReceive receive) {
        long key = receive.tag & mask;
        if (key != recent.key) {
            switchTo(key);
        }
        recent.add(receive);
    }

    /** Adds a receive that was posted before others. */
    final void restore(TagReceive receive) {
        long key = receive.tag & mask;
        if (key != recent.key) {
            switchTo(key);
        }
        recent.restore(receive);
    }

    final void remove(TagReceive receive) {
        long key = receive.tag & mask;
        if (key == recent.key) {
            recent.remove(receive);
        } else {
            removeFromOther(key, receive);
        }
    }

    final void collect(List<TagReceive> receives) {
        recent.collect(receives);
        others.values().forEach(queue -> queue.collect(receives));
    }

    private void removeFromOther(long key, TagReceive receive) {
        ReceiveQueue queue = Objects.requireNonNull(others.get(key));
        queue.remove(receive);
        if (queue.isEmpty()) {
            others.remove(key);
            retire(queue);
        }
    }

    private void switchTo(long key) {
        if (recent.isEmpty()) {
            retire(recent);
        } else {
            others.put(recent.key, recent);
        }
        ReceiveQueue existing = others.get(key);
        if (existing != null) {
            others.remove(key);
        }
        recent = existing != null ? existing : spares.take();
        recent.key = key;
    }

    private void retire(ReceiveQueue queue) {
        queue.shrink();
        spares.give(queue);
    }
}
