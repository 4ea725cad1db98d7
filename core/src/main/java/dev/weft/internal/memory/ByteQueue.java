package dev.weft.internal.memory;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Bytes that wait in order, in pooled blocks. An empty queue holds no block. */
public final class ByteQueue {
    private static final int SMALLEST_BLOCK = 4096;
    private static final int LARGEST_BLOCK = 64 * 1024;

    private final BufferPool pool;
    private BufferPool.@Nullable Block first;
    private BufferPool.@Nullable Block last;
    private long readOffset;
    private long writeOffset;
    private long size;

    public ByteQueue(BufferPool pool) {
        this.pool = pool;
    }

    public long size() {
        return size;
    }

    public void write(long source, long length) {
        for (long done = 0; done < length; ) {
            BufferPool.Block block = last;
            if (block == null || writeOffset == block.capacity) {
                block = append(length - done);
            }
            long piece = Math.min(length - done, block.capacity - writeOffset);
            Memory.copy(source + done, block.address + writeOffset, piece);
            writeOffset += piece;
            size += piece;
            done += piece;
        }
    }

    /** Returns the address of the first byte, of a queue that is not empty. */
    public long front() {
        return Objects.requireNonNull(first).address + readOffset;
    }

    /** Returns how many bytes lie in one piece at {@link #front()}. */
    public long frontLength() {
        return Math.min(size, Objects.requireNonNull(first).capacity - readOffset);
    }

    /** Drops bytes, at most {@link #frontLength()}. */
    public void skip(long length) {
        BufferPool.Block block = Objects.requireNonNull(first);
        readOffset += length;
        size -= length;
        if (size == 0 || readOffset == block.capacity) {
            first = block.following;
            readOffset = 0;
            if (first == null) {
                last = null;
            }
            pool.give(block);
        }
    }

    /** Moves bytes out, at most {@link #size()}. */
    public void read(long target, long length) {
        for (long done = 0; done < length; ) {
            long piece = Math.min(length - done, frontLength());
            Memory.copy(front(), target + done, piece);
            skip(piece);
            done += piece;
        }
    }

    public void clear() {
        while (size > 0) {
            skip(frontLength());
        }
    }

    private BufferPool.Block append(long wanted) {
        // Powers of two keep the number of sizes, and so of spare blocks, small.
        long capacity = Long.highestOneBit(Math.clamp(Math.max(wanted, size), SMALLEST_BLOCK, LARGEST_BLOCK));
        BufferPool.Block block = pool.take(capacity);
        if (last == null) {
            first = block;
        } else {
            last.following = block;
        }
        last = block;
        writeOffset = 0;
        return block;
    }
}
