package dev.weft.internal.link;

import org.jspecify.annotations.Nullable;

/** A first-in first-out queue of nodes for each key. Its nodes must leave through {@link #remove}. */
public final class ChainMap<N extends Node> {
    private final LongMap<N> firsts;

    public ChainMap(long seed) {
        firsts = new LongMap<>(seed);
    }

    public @Nullable N first(long key) {
        return firsts.get(key);
    }

    @SuppressWarnings("unchecked")
    public @Nullable N after(long key, N node) {
        return node.next == firsts.get(key) ? null : (N) node.next;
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
