package dev.weft.collectives;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One operation's temporary buffers, which the next operation reuses unless they are large. */
final class Scratch {
    /** Closing a shared arena stops every thread, so short buffers are on the heap. */
    private static final int MOST_ON_HEAP = 8192;

    private static final long MOST_KEPT = 8 << 20;

    private record Buffer(@Nullable Arena arena, MemorySegment memory) {
        void free() {
            if (arena != null) {
                arena.close();
            }
        }
    }

    private static final Buffer EMPTY = new Buffer(null, MemorySegment.NULL);

    private final List<Buffer> buffers = new ArrayList<>();
    private int taken;

    /** Returns a buffer of at least this length. */
    MemorySegment take(long length) {
        if (taken == buffers.size()) {
            buffers.add(EMPTY);
        }
        if (buffers.get(taken).memory.byteSize() < length) {
            buffers.set(taken, EMPTY).free();
            buffers.set(taken, allocate(length > MOST_KEPT ? length : Long.highestOneBit(2 * length - 1)));
        }
        return buffers.get(taken++).memory;
    }

    private static Buffer allocate(long length) {
        if (length <= MOST_ON_HEAP) {
            return new Buffer(null, MemorySegment.ofArray(new byte[(int) length]));
        }
        Arena arena = Arena.ofShared();
        return new Buffer(arena, arena.allocate(length, 64));
    }

    void reset() {
        while (taken > 0) {
            if (buffers.get(--taken).memory.byteSize() > MOST_KEPT) {
                buffers.set(taken, EMPTY).free();
            }
        }
    }

    void free() {
        buffers.forEach(Buffer::free);
        buffers.clear();
        taken = 0;
    }
}
