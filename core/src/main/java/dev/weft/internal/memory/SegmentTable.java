package dev.weft.internal.memory;

import java.lang.foreign.MemorySegment;
import java.util.BitSet;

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
    private static final MemorySegment[][] PAGES = new MemorySegment[PAGE_LENGTH][];

    private static final BitSet USED = new BitSet();
    private static int lowestFree;

    static {
        // The address 0 means none, but may come with a length of 0.
        add(MemorySegment.NULL);
    }

    private SegmentTable() {}

    static MemorySegment segmentOf(long address) {
        int index = indexOf(address);
        return PAGES[index >>> PAGE_BITS][index & (PAGE_LENGTH - 1)];
    }

    static int indexOf(long address) {
        return (int) (address >>> OFFSET_BITS);
    }

    /** Returns the address of a segment's first byte, or 0 if the table is full. */
    static synchronized long add(MemorySegment segment) {
        int index = USED.nextClearBit(lowestFree);
        if (index == PAGE_LENGTH * PAGE_LENGTH) {
            return 0;
        }
        if (PAGES[index >>> PAGE_BITS] == null) {
            PAGES[index >>> PAGE_BITS] = new MemorySegment[PAGE_LENGTH];
        }
        USED.set(index);
        lowestFree = index + 1;
        put(index, segment);
        return (long) index << OFFSET_BITS;
    }

    static synchronized void remove(long address) {
        int index = indexOf(address);
        put(index, MemorySegment.NULL);
        USED.clear(index);
        lowestFree = Math.min(lowestFree, index);
    }

    private static void put(int index, MemorySegment segment) {
        PAGES[index >>> PAGE_BITS][index & (PAGE_LENGTH - 1)] = segment;
    }
}
