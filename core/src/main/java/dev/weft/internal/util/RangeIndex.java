package dev.weft.internal.util;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Values by ranges of addresses, which may overlap. It is an immutable treap, so a lookup takes no lock and allocates
 * nothing, and a change copies only one path.
 */
public final class RangeIndex<V> {
    /** A range, by which it is also removed. */
    public static final class Range<V> {
        private static final AtomicLong SERIAL = new AtomicLong();

        private final long start;
        private final long end;
        private final V value;

        /** Orders ranges with the same start. */
        private final long serial = SERIAL.getAndIncrement();

        private final int priority = ThreadLocalRandom.current().nextInt();

        public Range(long start, long length, V value) {
            this.start = start;
            this.end = start + length;
            this.value = value;
        }

        private boolean precedes(Range<V> other) {
            return start != other.start ? start < other.start : serial < other.serial;
        }
    }

    private static final class Tree<V> {
        final Range<V> range;
        final @Nullable Tree<V> left;
        final @Nullable Tree<V> right;
        final long highestEnd;

        Tree(@Nullable Tree<V> left, Range<V> range, @Nullable Tree<V> right) {
            this.left = left;
            this.range = range;
            this.right = right;
            highestEnd = Math.max(range.end, Math.max(highestEnd(left), highestEnd(right)));
        }
    }

    private volatile @Nullable Tree<V> root;

    public synchronized void add(Range<V> range) {
        root = with(root, range);
    }

    /** Removes a range, if it is here. */
    public synchronized void remove(Range<V> range) {
        root = without(root, range);
    }

    /** Returns the value of a range that holds all of these addresses, or null. */
    public @Nullable V find(long address, long length) {
        long end = address + length;
        Tree<V> tree = end < address ? null : root;
        while (tree != null) {
            if (tree.range.start > address) {
                tree = tree.left;
            } else if (tree.range.end >= end) {
                return tree.range.value;
            } else {
                // All on the left start low enough, so one of them will do if any ends high enough.
                tree = highestEnd(tree.left) >= end ? tree.left : tree.right;
            }
        }
        return null;
    }

    private static long highestEnd(@Nullable Tree<?> tree) {
        return tree == null ? Long.MIN_VALUE : tree.highestEnd;
    }

    private static <V> Tree<V> with(@Nullable Tree<V> tree, Range<V> range) {
        if (tree == null) {
            return new Tree<>(null, range, null);
        }
        if (range.precedes(tree.range)) {
            Tree<V> left = with(tree.left, range);
            return left.range.priority > tree.range.priority
                    ? new Tree<>(left.left, left.range, new Tree<>(left.right, tree.range, tree.right))
                    : new Tree<>(left, tree.range, tree.right);
        }
        Tree<V> right = with(tree.right, range);
        return right.range.priority > tree.range.priority
                ? new Tree<>(new Tree<>(tree.left, tree.range, right.left), right.range, right.right)
                : new Tree<>(tree.left, tree.range, right);
    }

    private static <V> @Nullable Tree<V> without(@Nullable Tree<V> tree, Range<V> range) {
        if (tree == null) {
            return null;
        }
        if (tree.range == range) {
            return join(tree.left, tree.right);
        }
        return range.precedes(tree.range)
                ? new Tree<>(without(tree.left, range), tree.range, tree.right)
                : new Tree<>(tree.left, tree.range, without(tree.right, range));
    }

    private static <V> @Nullable Tree<V> join(@Nullable Tree<V> low, @Nullable Tree<V> high) {
        if (low == null || high == null) {
            return low == null ? high : low;
        }
        return low.range.priority > high.range.priority
                ? new Tree<>(low.left, low.range, join(low.right, high))
                : new Tree<>(join(low, high.left), high.range, high.right);
    }
}
