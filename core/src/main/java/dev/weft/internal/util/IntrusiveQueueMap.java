package dev.weft.internal.util;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A first-in first-out queue of nodes for each key. Its nodes must leave through {@link #remove}. */
public final class IntrusiveQueueMap<N extends QueueNode> {
    private final LongMap<N> firsts;

    public IntrusiveQueueMap(long seed) {
        firsts = new LongMap<>(seed);
    }

    /** Returns a snapshot of every node. */
    public List<N> all() {
        List<N> all = new ArrayList<>();
        for (N first : firsts.values()) {
            for (N node = first; node != null; node = after(node, first)) {
                all.add(node);
            }
        }
        return all;
    }

    public @Nullable N first(long key) {
        return firsts.get(key);
    }

    /** Returns the node that follows in the queue which starts with {@code first}. */
    @SuppressWarnings("unchecked")
    public @Nullable N after(N node, N first) {
        return node.next == first ? null : (N) node.next;
    }

    public void add(long key, N node) {
        N first = firsts.get(key);
        if (first == null) {
            firsts.put(key, node);
        } else {
            node.linkBefore(first);
        }
    }

    @SuppressWarnings("unchecked")
    public void remove(long key, N node) {
        if (!node.isLinked()) {
            firsts.remove(key);
            return;
        }
        if (firsts.get(key) == node) {
            firsts.put(key, (N) node.next);
        }
        node.unlink();
    }
}
