package dev.weft.internal.memory;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Gives segments addresses on the portable path, where real ones cannot be used. The high bits of an address are an index
 * into this table, and the low ones an offset in that segment.
 *
 * <p>Reading takes no lock. A thread can only have learnt an address through something that orders it after the entry.
 */
final class SegmentTable {
    static final int OFFSET_BITS = 36;
    static final long LONGEST_SEGMENT = (1L << OFFSET_BITS) - 1;

    private static final int PAGE_BITS = 13;
    private static final int PAGE_LENGTH = 1 << PAGE_BITS;

    /** Pages never move, so that growing cannot race with a reader. */
    private static final @Nullable MemorySegment[][] PAGES = new MemorySegment[PAGE_LENGTH][];

    /** Those of automatic arenas, which the JDK expects one collection to free when it runs short of direct memory. */
    private static final @Nullable WeakReference<?>[][] WEAK_PAGES = new WeakReference<?>[PAGE_LENGTH][];

    private static final BitSet USED = new BitSet();
    private static int lowestFree;

    static {
        // The address 0 means none, but may come with a length of 0.
        add(MemorySegment.NULL, false);
    }

    private SegmentTable() {}

    static MemorySegment segmentOf(long address) {
        int index = indexOf(address);
        MemorySegment segment = PAGES[index >>> PAGE_BITS][index & (PAGE_LENGTH - 1)];
        return segment != null ? segment : weakSegmentAt(index);
    }

    private static MemorySegment weakSegmentAt(int index) {
        WeakReference<?> reference = WEAK_PAGES[index >>> PAGE_BITS][index & (PAGE_LENGTH - 1)];
        return reference != null && reference.get() instanceof MemorySegment segment ? segment : MemorySegment.NULL;
    }

    static int indexOf(long address) {
        return (int) (address >>> OFFSET_BITS);
    }

    /** Returns the address of a segment's first byte, or 0 if the table is full. */
    static synchronized long add(MemorySegment segment, boolean weakly) {
        int index = USED.nextClearBit(lowestFree);
        if (index == PAGE_LENGTH * PAGE_LENGTH) {
            return 0;
        }
        if (PAGES[index >>> PAGE_BITS] == null) {
            PAGES[index >>> PAGE_BITS] = new MemorySegment[PAGE_LENGTH];
            WEAK_PAGES[index >>> PAGE_BITS] = new WeakReference<?>[PAGE_LENGTH];
        }
        USED.set(index);
        lowestFree = index + 1;
        put(index, weakly ? null : segment, weakly ? new WeakReference<>(segment) : null);
        return (long) index << OFFSET_BITS;
    }

    static synchronized void remove(long address) {
        int index = indexOf(address);
        put(index, null, null);
        USED.clear(index);
        lowestFree = Math.min(lowestFree, index);
    }

    private static void put(int index, @Nullable MemorySegment segment, @Nullable WeakReference<?> reference) {
        WEAK_PAGES[index >>> PAGE_BITS][index & (PAGE_LENGTH - 1)] = reference;
        PAGES[index >>> PAGE_BITS][index & (PAGE_LENGTH - 1)] = segment;
    }
}
