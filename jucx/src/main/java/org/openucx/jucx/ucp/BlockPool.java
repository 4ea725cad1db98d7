package org.openucx.jucx.ucp;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** A pool of native blocks whose sizes are powers of two. The garbage collector frees those that it does not keep. */
final class BlockPool {
    private static final int MIN_SHIFT = 8;
    private static final int MAX_SHIFT = 22;
    private static final long MAX_POOLED_BYTES = 16L << 20;
    private static final long ALIGNMENT = 16;

    private final List<ArrayDeque<MemorySegment>> freeLists = new ArrayList<>();
    private long pooledBytes;

    BlockPool() {
        for (int shift = MIN_SHIFT; shift <= MAX_SHIFT; shift++) {
            freeLists.add(new ArrayDeque<>());
        }
    }

    MemorySegment acquire(long length) {
        int shift = shift(length);
        if (shift > MAX_SHIFT) {
            return Arena.ofAuto().allocate(length, ALIGNMENT);
        }
        MemorySegment pooled = freeLists.get(shift - MIN_SHIFT).pollLast();
        if (pooled == null) {
            return Arena.ofAuto().allocate(1L << shift, ALIGNMENT);
        }
        pooledBytes -= pooled.byteSize();
        return pooled;
    }

    void release(MemorySegment block) {
        int shift = shift(block.byteSize());
        if (shift <= MAX_SHIFT && pooledBytes + block.byteSize() <= MAX_POOLED_BYTES) {
            pooledBytes += block.byteSize();
            freeLists.get(shift - MIN_SHIFT).add(block);
        }
    }

    void clear() {
        freeLists.forEach(ArrayDeque::clear);
        pooledBytes = 0;
    }

    private static int shift(long length) {
        return Math.max(MIN_SHIFT, Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, length) - 1));
    }
}
