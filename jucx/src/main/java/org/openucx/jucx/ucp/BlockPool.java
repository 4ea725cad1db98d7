package org.openucx.jucx.ucp;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Native blocks in powers of two. Those that it does not keep are left to the collector. */
final class BlockPool {
    private static final int SMALLEST_SHIFT = 8;
    private static final int LARGEST_SHIFT = 22;
    private static final long MOST_SPARE_BYTES = 16L << 20;
    private static final long ALIGNMENT = 16;

    private final List<ArrayDeque<MemorySegment>> spares = new ArrayList<>();
    private long spareBytes;

    BlockPool() {
        for (int shift = SMALLEST_SHIFT; shift <= LARGEST_SHIFT; shift++) {
            spares.add(new ArrayDeque<>());
        }
    }

    MemorySegment take(long length) {
        int shift = shift(length);
        if (shift > LARGEST_SHIFT) {
            return Arena.ofAuto().allocate(length, ALIGNMENT);
        }
        MemorySegment spare = spares.get(shift - SMALLEST_SHIFT).pollLast();
        if (spare == null) {
            return Arena.ofAuto().allocate(1L << shift, ALIGNMENT);
        }
        spareBytes -= spare.byteSize();
        return spare;
    }

    void give(MemorySegment block) {
        int shift = shift(block.byteSize());
        if (shift <= LARGEST_SHIFT && spareBytes + block.byteSize() <= MOST_SPARE_BYTES) {
            spareBytes += block.byteSize();
            spares.get(shift - SMALLEST_SHIFT).add(block);
        }
    }

    void clear() {
        spares.forEach(ArrayDeque::clear);
        spareBytes = 0;
    }

    private static int shift(long length) {
        return Math.max(SMALLEST_SHIFT, Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, length) - 1));
    }
}
