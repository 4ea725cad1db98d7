package dev.weft.internal.util;

import org.jspecify.annotations.Nullable;

/** A first-in first-out queue of nodes, any of which can {@linkplain QueueNode#unlink() leave} in constant time. */
public final class IntrusiveQueue<N extends QueueNode> extends QueueNode {
    public boolean isEmpty() {
        return next == this;
    }

    public void add(N node) {
        node.linkBefore(this);
    }

    public @Nullable N first() {
        return member(next);
    }

    public @Nullable N after(N node) {
        return member(node.next);
    }

    public @Nullable N poll() {
        N first = first();
        if (first != null) {
            first.unlink();
        }
        return first;
    }

    /** Moves every node of another queue to the end of this one. */
    public void takeAll(IntrusiveQueue<N> other) {
        if (!other.isEmpty()) {
            other.next.previous = previous;
            previous.next = other.next;
            other.previous.next = this;
            previous = other.previous;
            other.next = other;
            other.previous = other;
        }
    }

    @SuppressWarnings("unchecked")
    private @Nullable N member(QueueNode node) {
        return node == this ? null : (N) node;
    }
}
