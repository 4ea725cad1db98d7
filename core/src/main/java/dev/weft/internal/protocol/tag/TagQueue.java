package dev.weft.internal.protocol.tag;

import dev.weft.Worker;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.IntrusiveQueueMap;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.util.QueueNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Messages in order, searched by tag and mask. An exact tag takes one lookup. A mask gets an index of its own once
 * scanning for it has cost as much as building one, so many searches with a few masks take linear time in all. Masks
 * beyond those share an index on the bits that they have in common.
 */
final class TagQueue<E extends TagQueue.Entry> {
    private static final int MOST_INDEXES = 8;

    /** A scan this short is as cheap as a lookup. */
    private static final int SHORT_SCAN = 8;

    /** Indexing a message costs about as much as passing over so many. */
    private static final int INDEXING_COST = 4;

    /** A message. It is itself the node among those with its tag. */
    abstract static class Entry extends QueueNode {
        long tag;

        @SuppressWarnings("this-escape")
        private final IndexNode inOrder = new IndexNode(this);

        /** Its nodes in the indexes. */
        private @Nullable IndexNode indexNodes;

        final boolean isQueued() {
            return inOrder.isLinked();
        }
    }

    private static final class IndexNode extends QueueNode {
        @Nullable
        Entry entry;

        @Nullable
        Index index;

        @Nullable
        IndexNode following;

        IndexNode(@Nullable Entry entry) {
            this.entry = entry;
        }

        Entry entry() {
            return Objects.requireNonNull(entry);
        }
    }

    private static final class Index {
        final long mask;
        final IntrusiveQueueMap<IndexNode> byKey;
        long lastUse;

        Index(long mask, long seed) {
            this.mask = mask;
            byKey = new IntrusiveQueueMap<>(seed);
        }
    }

    private final long seed;
    private final IntrusiveQueueMap<Entry> byTag;
    private final IntrusiveQueue<IndexNode> inOrder = new IntrusiveQueue<>();
    private final List<Index> indexes = new ArrayList<>();
    private final ObjectPool<IndexNode> spares = new ObjectPool<>(() -> new IndexNode(null));

    /** The one among the indexes that is shared by masks which found no room. */
    private @Nullable Index shared;

    private int count;
    private long searches;
    private long passedOver;

    TagQueue(long seed) {
        this.seed = seed;
        byTag = new IntrusiveQueueMap<>(seed);
    }

    int count() {
        return count;
    }

    void add(E added) {
        Entry entry = added;
        byTag.add(entry.tag, entry);
        inOrder.add(entry.inOrder);
        for (int number = 0; number < indexes.size(); number++) {
            enter(entry, indexes.get(number));
        }
        count++;
    }

    void remove(E removed) {
        Entry entry = removed;
        byTag.remove(entry.tag, entry);
        entry.inOrder.unlink();
        while (entry.indexNodes != null) {
            entry.indexNodes = leave(entry, entry.indexNodes);
        }
        if (--count == 0 && (passedOver > 0 || !indexes.isEmpty())) {
            indexes.clear();
            shared = null;
            passedOver = 0;
        }
    }

    @SuppressWarnings("unchecked")
    void forEach(Consumer<E> action) {
        for (IndexNode node = inOrder.first(); node != null; node = inOrder.after(node)) {
            action.accept((E) node.entry());
        }
    }

    /** Returns the earliest message that matches. */
    @SuppressWarnings("unchecked")
    @Nullable
    E find(long tag, long mask) {
        if (count == 0) {
            return null;
        }
        return (E) (mask == Worker.MASK_EXACT ? byTag.first(tag) : findMasked(tag, mask));
    }

    private @Nullable Entry findMasked(long tag, long mask) {
        Index index = bestIndex(mask);
        IndexNode first = index == null ? inOrder.first() : index.byKey.first(tag & index.mask);
        IndexNode node = first;
        int passed = 0;
        while (node != null && !TagPattern.matches(tag, mask, node.entry().tag)) {
            node = index == null ? inOrder.after(node) : index.byKey.after(node, Objects.requireNonNull(first));
            passed++;
        }
        Entry found = node == null ? null : node.entry;
        if (passed > SHORT_SCAN && (passedOver += passed) > (long) INDEXING_COST * count) {
            passedOver = 0;
            indexFor(mask);
        }
        return found;
    }

    /** Returns the index with the most bits among those that compare no bit outside this mask. */
    private @Nullable Index bestIndex(long mask) {
        Index best = null;
        for (int number = 0; number < indexes.size(); number++) {
            Index index = indexes.get(number);
            if ((index.mask & ~mask) == 0 && (best == null || Long.bitCount(index.mask) > Long.bitCount(best.mask))) {
                best = index;
            }
        }
        if (best != null) {
            best.lastUse = ++searches;
        }
        return best;
    }

    private void indexFor(long mask) {
        if (indexes.size() >= MOST_INDEXES) {
            Index oldShared = shared;
            Index oldest = indexes.stream()
                    .filter(index -> index != oldShared)
                    .min(Comparator.comparingLong(index -> index.lastUse))
                    .orElseThrow();
            drop(oldest);
            long common = mask & (oldShared == null ? oldest.mask : oldShared.mask);
            if (oldShared == null || common != oldShared.mask) {
                if (oldShared != null) {
                    drop(oldShared);
                }
                shared = common == 0 ? null : build(common);
            }
        }
        build(mask);
    }

    private Index build(long mask) {
        Index index = new Index(mask, seed);
        index.lastUse = searches;
        indexes.add(index);
        for (IndexNode node = inOrder.first(); node != null; node = inOrder.after(node)) {
            enter(node.entry(), index);
        }
        return index;
    }

    private void drop(Index index) {
        indexes.remove(index);
        for (IndexNode member : index.byKey.all()) {
            Entry entry = member.entry();
            IndexNode before = null;
            for (IndexNode node = entry.indexNodes; node != member; node = Objects.requireNonNull(node).following) {
                before = node;
            }
            if (before == null) {
                entry.indexNodes = leave(entry, member);
            } else {
                before.following = leave(entry, member);
            }
        }
    }

    private void enter(Entry entry, Index index) {
        IndexNode node = spares.take();
        node.entry = entry;
        node.index = index;
        node.following = entry.indexNodes;
        entry.indexNodes = node;
        index.byKey.add(entry.tag & index.mask, node);
    }

    /** Takes a message out of one index, and returns its next node. */
    private @Nullable IndexNode leave(Entry entry, IndexNode node) {
        Index index = Objects.requireNonNull(node.index);
        IndexNode following = node.following;
        index.byKey.remove(entry.tag & index.mask, node);
        node.entry = null;
        node.index = null;
        node.following = null;
        spares.give(node);
        return following;
    }
}
