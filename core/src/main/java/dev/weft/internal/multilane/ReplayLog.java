package dev.weft.internal.multilane;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.wire.GroupFrames;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Copies of the frames that the peer has not acknowledged. */
final class ReplayLog {
    private final ChunkAllocator memory;

    private final IntrusiveQueue<Chunk> chunks = new IntrusiveQueue<>();
    private @Nullable Chunk last;
    private int window;

    ReplayLog(WorkerState worker) {
        memory = new ChunkAllocator(worker);
        window = memory.window();
    }

    /** Returns how much it should hold at most, as of its latest growth or trim. */
    int window() {
        return window;
    }

    /** Returns where to write the body of the frame at a position, which follows the last. */
    long reserve(long position, int frameId, int length) {
        Chunk chunk = last;
        if (chunk == null || !chunk.hasRoomFor(length)) {
            chunk = memory.take(position, length, memory.held() / 2);
            chunks.add(chunk);
            last = chunk;
            window = memory.window();
        }
        return chunk.begin(frameId, length);
    }

    /** Makes the reserved frame longer, and returns where the further bytes belong. */
    long extend(int more) {
        Chunk chunk = Objects.requireNonNull(last);
        long frame = chunk.frameAt(chunk.end);
        int length = Chunk.length(frame);
        long body = reserve(chunk.end, Chunk.id(frame), length + more);
        Memory.copy(Chunk.body(frame), body, length);
        return body + length;
    }

    /** Keeps the reserved frame, and returns the position after it. */
    long commit() {
        Chunk chunk = Objects.requireNonNull(last);
        chunk.end += GroupFrames.OVERHEAD + Chunk.length(chunk.frameAt(chunk.end));
        return chunk.end;
    }

    long frameAt(long position) {
        Chunk chunk = Objects.requireNonNull(last);
        if (position < chunk.start) {
            chunk = Objects.requireNonNull(chunks.first());
            while (position >= chunk.end) {
                chunk = Objects.requireNonNull(chunks.after(chunk));
            }
        }
        return chunk.frameAt(position);
    }

    /**
     * Skips the frames that begin before a position which the peer has named, and which may therefore be inside one.
     *
     * @param start where a frame begins, or any position before the log's first
     * @param end where to stop at the latest
     */
    long firstFrameFrom(long start, long wanted, long end) {
        Chunk first = chunks.first();
        long position = first == null ? end : Math.max(start, first.start);
        while (position < Math.min(wanted, end)) {
            position += GroupFrames.OVERHEAD + Chunk.length(frameAt(position));
        }
        return position;
    }

    /** Frees the chunks that end at or before a position. */
    void trim(long position) {
        for (Chunk first = chunks.first(); first != null && first.end <= position; first = chunks.first()) {
            first.unlink();
            memory.give(first);
        }
        if (chunks.isEmpty()) {
            last = null;
        }
        window = memory.window();
    }
}
