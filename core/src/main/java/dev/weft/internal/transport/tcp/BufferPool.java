package dev.weft.internal.transport.tcp;

import dev.weft.internal.memory.Allocator;

/** One worker's large buffers, which lanes hold only while bytes are in them. */
final class BufferPool {
    /** Room for the frames of a socket and the headers around the longest body. */
    private static final int MARGIN = 256;

    private static final int SMALLEST_CAPACITY = 256 * 1024;
    private static final int KEPT = 16;

    final Allocator allocator;
    private final int capacity;
    private final long[] spare = new long[KEPT];
    private int spareCount;
    private int taken;
    private boolean closed;

    BufferPool(Allocator allocator, int longestBody) {
        this.allocator = allocator;
        capacity = Math.max(SMALLEST_CAPACITY, longestBody) + MARGIN;
    }

    int capacity() {
        return capacity;
    }

    /** Returns a buffer's address, or 0 if there is no memory. */
    long take() {
        long address = spareCount > 0 ? spare[--spareCount] : allocator.allocate(capacity);
        if (address != 0) {
            taken++;
        }
        return address;
    }

    void give(long address) {
        taken--;
        if (spareCount < KEPT && !closed) {
            spare[spareCount++] = address;
        } else {
            allocator.free(address);
        }
    }

    int taken() {
        return taken;
    }

    /** Tells whether so many buffers are out that a lane which has to wait should not keep one. */
    boolean isScarce() {
        return taken >= KEPT;
    }

    void close() {
        closed = true;
        while (spareCount > 0) {
            allocator.free(spare[--spareCount]);
        }
    }
}
