package dev.weft.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/** The memory of one event loop's send buffers. The chunk used last is used next, while it is still in the cache. */
final class ChunkPool {
    static final int CHUNK_SIZE = 64 * 1024;

    private static final int MOST_SPARES = 16;

    /** Bytes from {@link #sent} up to {@link #filled} have not been given to Weft yet. */
    static final class Chunk {
        private final ByteBuf memory = ByteBufAllocator.DEFAULT.directBuffer(CHUNK_SIZE, CHUNK_SIZE);

        final ByteBuffer view = memory.nioBuffer(0, CHUNK_SIZE).slice();
        final MemorySegment segment = MemorySegment.ofBuffer(view);
        int sent;
        int filled;
        int sendsUnderWay;

        int unsent() {
            return filled - sent;
        }

        int room() {
            return CHUNK_SIZE - filled;
        }
    }

    private final ArrayDeque<Chunk> spares = new ArrayDeque<>();

    Chunk take() {
        Chunk spare = spares.pollLast();
        return spare != null ? spare : new Chunk();
    }

    void give(Chunk chunk) {
        if (spares.size() == MOST_SPARES) {
            chunk.memory.release();
            return;
        }
        chunk.sent = 0;
        chunk.filled = 0;
        spares.addLast(chunk);
    }

    void close() {
        spares.forEach(chunk -> chunk.memory.release());
        spares.clear();
    }
}
