package dev.weft.internal.memory;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.util.Cleanup;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.QueueNode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One worker's native buffers, for data that waits. There are eight sizes to each doubling, so at most 1/8 is waste. */
public final class BufferPool {
    private static final int SMALLEST = 64;
    private static final int LARGEST_POOLED = 1 << 20;
    private static final long MOST_SPARE_BYTES = 16L << 20;
    private static final int STEP_BITS = 3;

    /** A backlog of this size is a flood. Its pages go back to the kernel once all but a small share has drained. */
    private static final long FLOOD_BYTES = 32L << 20;

    private static final int DRAINED_SHARE = 64;

    /** Roughly what a block takes beside its bytes, here and in the allocator. */
    private static final int BLOCK_OVERHEAD = 1024;

    /** A buffer. */
    public static final class Block extends QueueNode {
        public final long address;
        public final long capacity;

        /** The next spare of its size, or the next block of a {@link ByteQueue}. */
        @Nullable
        Block following;

        private Block(long address, long capacity) {
            this.address = address;
            this.capacity = capacity;
        }
    }

    private final @Nullable Block[] spares = new Block[sizeClass(LARGEST_POOLED) + 1];
    private final IntrusiveQueue<Block> all = new IntrusiveQueue<>();
    private long spareBytes;
    private int inUse;
    private long bytesInUse;
    private long peakBytes;

    /** Makes one whose blocks are freed with it, if it is never closed. */
    public BufferPool() {
        IntrusiveQueue<Block> blocks = all;
        Cleanup.register(this, () -> free(blocks));
    }

    private static void free(IntrusiveQueue<Block> blocks) {
        for (Block block = blocks.poll(); block != null; block = blocks.poll()) {
            Memory.free(block.address);
        }
    }

    /** Returns a block of at least this length, or throws a {@link WeftException} if memory has run out. */
    public Block take(long length) {
        if (length > LARGEST_POOLED) {
            return allocate(length);
        }
        int capacity = roundUp((int) length);
        int sizeClass = sizeClass(capacity);
        Block block = spares[sizeClass];
        if (block == null) {
            return allocate(capacity);
        }
        spares[sizeClass] = block.following;
        block.following = null;
        spareBytes -= capacity + BLOCK_OVERHEAD;
        return lend(block);
    }

    public void give(Block block) {
        inUse--;
        bytesInUse -= block.capacity;
        if (block.capacity > LARGEST_POOLED || spareBytes >= MOST_SPARE_BYTES) {
            block.unlink();
            Memory.free(block.address);
            trimAfterFlood();
            return;
        }
        int sizeClass = sizeClass((int) block.capacity);
        block.following = spares[sizeClass];
        spares[sizeClass] = block;
        spareBytes += block.capacity + BLOCK_OVERHEAD;
    }

    public int inUse() {
        return inUse;
    }

    /** Frees every block, in use or not. */
    public void close() {
        free(all);
        Arrays.fill(spares, null);
        inUse = 0;
        bytesInUse = 0;
        trimAfterFlood();
    }

    private Block allocate(long capacity) {
        long address = Memory.allocate(capacity);
        if (address == 0) {
            throw new WeftException(Status.NO_MEMORY.withDetail("cannot allocate " + capacity + " bytes"));
        }
        Block block = new Block(address, capacity);
        all.add(block);
        return lend(block);
    }

    private Block lend(Block block) {
        inUse++;
        bytesInUse += block.capacity;
        peakBytes = Math.max(peakBytes, bytesInUse);
        return block;
    }

    private void trimAfterFlood() {
        if (peakBytes >= FLOOD_BYTES && bytesInUse <= peakBytes / DRAINED_SHARE) {
            peakBytes = bytesInUse;
            Memory.trim();
        }
    }

    private static int roundUp(int length) {
        int atLeast = Math.max(length, SMALLEST);
        int step = Integer.highestOneBit(atLeast) >> STEP_BITS;
        return (atLeast + step - 1) & -step;
    }

    private static int sizeClass(int capacity) {
        int shift = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(capacity) - STEP_BITS;
        return (shift << STEP_BITS) + (capacity >> shift);
    }
}
