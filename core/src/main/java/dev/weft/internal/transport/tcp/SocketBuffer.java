package dev.weft.internal.transport.tcp;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that wait in one direction of a lane. Unlike those of a {@code ByteQueue} they are contiguous, so that frames
 * are written and parsed in place. An idle lane holds no memory.
 *
 * <pre>
 * block     start           end        limit
 *  | consumed | waiting bytes |   room   |
 * </pre>
 */
final class SocketBuffer {
    /** How many full-size blocks a worker keeps. With more in use, lanes that have to wait give theirs back. */
    static final int SHARED_BLOCKS = 16;

    private final BufferPool pool;
    private final int fullCapacity;
    private BufferPool.@Nullable Block block;
    private long start;
    private long end;
    private long limit;

    /** Whether the block is a full-size one, and not one that just fits its bytes. */
    private boolean fullSize;

    SocketBuffer(BufferPool pool, int fullCapacity) {
        this.pool = pool;
        this.fullCapacity = fullCapacity;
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

    /** Drops bytes from the front. They stay readable until the next call that moves or releases the block. */
    void consumed(int length) {
        start += length;
    }

    /** Makes as much room as a full-size block allows. Returns false if there is no memory. */
    boolean makeRoom() {
        if (!fullSize) {
            if (length() > fullCapacity) {
                return true;
            }
            if (!moveTo(pool.tryTake(fullCapacity), fullCapacity)) {
                return false;
            }
            fullSize = true;
        } else if (start != limit - fullCapacity) {
            int length = length();
            Memory.copy(start, limit - fullCapacity, length);
            start = limit - fullCapacity;
            end = start + length;
        }
        return true;
    }

    /** Makes room for so many more bytes, even beyond the full size. Returns false if there is no memory. */
    boolean makeRoomFor(int more) {
        return more <= room() || moveTo(pool.tryTakeExact((long) length() + more), length() + more);
    }

    void releaseIfEmpty() {
        if (start == end) {
            release();
        }
    }

    /** Trades a full-size block for one that just fits, if many lanes are holding one. */
    void shrink() {
        int length = length();
        if (fullSize && length > 0 && length < fullCapacity / 2 && pool.pooledInUse() >= SHARED_BLOCKS) {
            moveTo(pool.tryTakeExact(length), length);
        }
    }

    /** Drops the bytes and their memory. */
    void release() {
        if (block != null) {
            pool.give(block);
            block = null;
            fullSize = false;
            start = 0;
            end = 0;
            limit = 0;
        }
    }

    private boolean moveTo(BufferPool.@Nullable Block target, int capacity) {
        if (target == null) {
            return false;
        }
        int length = length();
        if (length > 0) {
            Memory.copy(start, target.address, length);
        }
        release();
        block = target;
        start = target.address;
        end = start + length;
        limit = start + capacity;
        return true;
    }
}
