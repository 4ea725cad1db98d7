package dev.weft.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/** The memory of one event loop's send buffers. It is a stack, because the chunk used last is still in the cache. */
final class ChunkPool {
    static final int CHUNK_SIZE = 64 * 1024;

    private static final int MAX_POOLED = 16;

    /** Bytes from {@link #sent} up to {@link #filled} have not been given to Weft yet. */
    static final class Chunk {
        private final ByteBuf memory = ByteBufAllocator.DEFAULT.directBuffer(CHUNK_SIZE, CHUNK_SIZE);

        final ByteBuffer view = memory.nioBuffer(0, CHUNK_SIZE).slice();
        final MemorySegment segment = MemorySegment.ofBuffer(view);
        int sent;
        int filled;
        int sendsInFlight;

        int unsent() {
            return filled - sent;
        }

        int room() {
            return CHUNK_SIZE - filled;
        }
    }

    private final ArrayDeque<Chunk> pool = new ArrayDeque<>();

    Chunk acquire() {
        Chunk pooled = pool.pollLast();
        return pooled != null ? pooled : new Chunk();
    }

    void release(Chunk chunk) {
        if (pool.size() == MAX_POOLED) {
            chunk.memory.release();
            return;
        }
        chunk.sent = 0;
        chunk.filled = 0;
        pool.addLast(chunk);
    }

    void close() {
        pool.forEach(chunk -> chunk.memory.release());
        pool.clear();
    }
}
