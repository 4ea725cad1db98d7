package dev.weft.internal.memory;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.util.Cleanup;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.QueueNode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One worker's native buffers, in {@link SizeClasses}, for data that waits. */
public final class BufferPool {

    /** Once this much was in use and all but a small share has come back, freed pages are returned to the kernel. */
    private static final long TRIM_THRESHOLD_BYTES = 32L << 20;

    private static final int DRAINED_SHARE = 64;

    /** Roughly what a block takes beside its bytes, here and in the allocator. */
    private static final int BLOCK_OVERHEAD = 1024;

    /** A buffer. */
    public static final class Block extends QueueNode {
        public final long address;
        public final long capacity;
        private final boolean pooled;

        /** The next spare of its size, or the next block of a {@link ByteQueue}. */
        @Nullable
        Block following;

        private Block(long address, long capacity, boolean pooled) {
            this.pooled = pooled;
            this.address = address;
            this.capacity = capacity;
        }
    }

    private final int largestPooled;
    private final long mostSpareBytes;
    private final @Nullable Block[] spares;
    private final IntrusiveQueue<Block> all = new IntrusiveQueue<>();
    private long spareBytes;
    private int inUse;
    private int exactInUse;
    private long bytesInUse;
    private long peakBytes;

    /** Makes one for data of any length. */
    public BufferPool() {
        this(1 << 20, 16L << 20);
    }

    /** Makes one that keeps spare blocks up to these limits. If it is never closed, its blocks are freed with it. */
    public BufferPool(int largestPooled, long mostSpareBytes) {
        this.largestPooled = largestPooled;
        this.mostSpareBytes = mostSpareBytes;
        spares = new Block[SizeClasses.indexOf(SizeClasses.roundUp(largestPooled)) + 1];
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
        Block block = tryTake(length);
        if (block == null) {
            throw new WeftException(Status.NO_MEMORY.withDetail("cannot allocate " + length + " bytes"));
        }
        return block;
    }

    /** Returns a block of exactly this length, which is freed when it is given back; or null if memory has run out. */
    public @Nullable Block tryTakeExact(long length) {
        return allocate(length, false);
    }

    /** Returns a block of at least this length, or null if memory has run out. */
    public @Nullable Block tryTake(long length) {
        if (length > largestPooled) {
            return tryTakeExact(length);
        }
        int capacity = SizeClasses.roundUp((int) length);
        int sizeClass = SizeClasses.indexOf(capacity);
        Block block = spares[sizeClass];
        if (block == null) {
            return allocate(capacity, true);
        }
        spares[sizeClass] = block.following;
        block.following = null;
        spareBytes -= capacity + BLOCK_OVERHEAD;
        return markInUse(block);
    }

    public void give(Block block) {
        inUse--;
        bytesInUse -= block.capacity;
        if (!block.pooled || spareBytes >= mostSpareBytes) {
            exactInUse -= block.pooled ? 0 : 1;
            block.unlink();
            Memory.free(block.address);
            trimAfterPeak();
            return;
        }
        int sizeClass = SizeClasses.indexOf((int) block.capacity);
        block.following = spares[sizeClass];
        spares[sizeClass] = block;
        spareBytes += block.capacity + BLOCK_OVERHEAD;
    }

    public int inUse() {
        return inUse;
    }

    /** Counts the blocks in use that can be kept as spares, which leaves out those of an exact length. */
    public int pooledInUse() {
        return inUse - exactInUse;
    }

    /** Frees every block, in use or not. */
    public void close() {
        free(all);
        Arrays.fill(spares, null);
        inUse = 0;
        exactInUse = 0;
        bytesInUse = 0;
        trimAfterPeak();
    }

    private @Nullable Block allocate(long capacity, boolean pooled) {
        long address = Memory.allocate(capacity);
        if (address == 0) {
            return null;
        }
        Block block = new Block(address, capacity, pooled);
        all.add(block);
        exactInUse += pooled ? 0 : 1;
        return markInUse(block);
    }

    private Block markInUse(Block block) {
        inUse++;
        bytesInUse += block.capacity;
        peakBytes = Math.max(peakBytes, bytesInUse);
        return block;
    }

    private void trimAfterPeak() {
        if (peakBytes >= TRIM_THRESHOLD_BYTES && bytesInUse <= peakBytes / DRAINED_SHARE) {
            peakBytes = bytesInUse;
            Memory.trim();
        }
    }
}
