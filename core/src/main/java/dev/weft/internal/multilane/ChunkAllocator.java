package dev.weft.internal.multilane;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.wire.GroupFrames;
import java.util.Objects;

/** The memory of one direction of a group. It counts in the worker's budget. */
final class ChunkAllocator {
    /** What a direction holds at most. It is what the buffers of a socket can grow to. */
    private static final int LARGEST_WINDOW = 8 << 20;

    private static final int SMALLEST = 256;
    private static final int LARGEST = 256 * 1024;

    /** Each direction takes this part of a peer's share, which leaves most of it for the peer's messages. */
    private static final int SHARE_DIVISOR = 4;

    private final WorkerState worker;
    private final ObjectPool<Chunk> spares = new ObjectPool<>(Chunk::new);
    private long held;

    ChunkAllocator(WorkerState worker) {
        this.worker = worker;
    }

    long held() {
        return held;
    }

    /** Returns how much it should hold at most, as things stand. */
    int window() {
        return (int) Math.min(LARGEST_WINDOW, worker.budget.share(held) / SHARE_DIVISOR);
    }

    boolean isBudgetSpent() {
        return !worker.budget.hasFloorLeft();
    }

    /** Returns an empty chunk with room for a body of this length, and for about as many bytes as are expected in all. */
    Chunk take(long start, int length, long expected) {
        long wanted = Math.max(GroupFrames.OVERHEAD + length, Math.clamp(expected, SMALLEST, LARGEST));
        BufferPool.Block block = worker.pool.take(wanted);
        Chunk chunk = spares.take();
        chunk.block = block;
        chunk.address = block.address;
        chunk.capacity = block.capacity;
        chunk.start = start;
        chunk.end = start;
        charge(block.capacity);
        return chunk;
    }

    void give(Chunk chunk) {
        worker.pool.give(Objects.requireNonNull(chunk.block));
        chunk.block = null;
        charge(-chunk.capacity);
        spares.give(chunk);
    }

    private void charge(long bytes) {
        held += bytes;
        worker.budget.addHeld(bytes);
    }
}
