package dev.weft.internal.transport.tcp;

import dev.weft.internal.memory.Memory;

/**
 * The bytes that wait in one direction of a lane. They lie in a buffer from the pool, or in a block of exactly their
 * size; an empty queue needs no memory.
 *
 * <pre>
 * base      start           end        limit
 *  | consumed | waiting bytes |   room   |
 * </pre>
 */
final class ByteQueue {
    private final BufferPool pool;
    private long base;
    private long start;
    private long end;
    private long limit;
    private boolean pooled;

    ByteQueue(BufferPool pool) {
        this.pool = pool;
    }

    long start() {
        return start;
    }

    long end() {
        return end;
    }

    int length() {
        return (int) (end - start);
    }

    int room() {
        return (int) (limit - end);
    }

    void added(int length) {
        end += length;
    }

    void consumed(int length) {
        start += length;
    }

    /** Makes as much room as a buffer allows. Returns false if there is no memory. */
    boolean makeRoom() {
        if (!pooled) {
            if (length() > pool.capacity()) {
                return true;
            }
            long buffer = pool.take();
            if (buffer == 0) {
                return false;
            }
            moveTo(buffer, pool.capacity());
            pooled = true;
        } else if (start != base) {
            Memory.copy(start, base, length());
            end -= start - base;
            start = base;
        }
        return true;
    }

    /** Makes room for so many more bytes, even beyond what a buffer holds. Returns false if there is no memory. */
    boolean makeRoomFor(int more) {
        if (more > room()) {
            long block = pool.allocator.allocate((long) length() + more);
            if (block == 0) {
                return false;
            }
            moveTo(block, length() + more);
        }
        return true;
    }

    void releaseIfEmpty() {
        if (start == end) {
            release();
        }
    }

    /** Trades the buffer for a block that just fits, if many lanes are waiting with one. */
    void shrink() {
        int length = length();
        if (pooled && length > 0 && length < pool.capacity() / 2 && pool.isScarce()) {
            long block = pool.allocator.allocate(length);
            if (block != 0) {
                moveTo(block, length);
            }
        }
    }

    /** Drops the bytes and their memory. */
    void release() {
        if (pooled) {
            pool.give(base);
        } else if (base != 0) {
            pool.allocator.free(base);
        }
        pooled = false;
        base = 0;
        start = 0;
        end = 0;
        limit = 0;
    }

    private void moveTo(long target, int capacity) {
        int length = length();
        if (length > 0) {
            Memory.copy(start, target, length);
        }
        release();
        base = target;
        start = target;
        end = target + length;
        limit = target + capacity;
    }
}
