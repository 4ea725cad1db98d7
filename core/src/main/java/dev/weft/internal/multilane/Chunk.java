package dev.weft.internal.multilane;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.util.QueueNode;
import dev.weft.internal.wire.GroupFrames;
import org.jspecify.annotations.Nullable;

/** Consecutive frames of one direction, each as {@code length (4), id (4), body}, so that an offset here is one in positions. */
final class Chunk extends QueueNode implements Comparable<Chunk> {
    BufferPool.@Nullable Block block;
    long address;
    long capacity;
    long start;
    long end;

    static int length(long frame) {
        return Memory.getInt(frame);
    }

    static int id(long frame) {
        return Memory.getInt(frame + Integer.BYTES);
    }

    static long body(long frame) {
        return frame + GroupFrames.OVERHEAD;
    }

    boolean hasRoomFor(int length) {
        return end - start + GroupFrames.OVERHEAD + length <= capacity;
    }

    long frameAt(long position) {
        return address + position - start;
    }

    /** Writes the header of the next frame, and returns where its body belongs. */
    long begin(int frameId, int length) {
        long frame = frameAt(end);
        Memory.putLong(frame, (long) frameId << Integer.SIZE | length);
        return body(frame);
    }

    @Override
    public int compareTo(Chunk other) {
        return Long.compare(start, other.start);
    }
}
