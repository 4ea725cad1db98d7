package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/** The checks that all frames share. After {@link #require}, reading a fixed field cannot run past the body. */
final class Fields {
    /** Far beyond any real memory, and small enough that sums of lengths cannot overflow. */
    private static final long MAX_LENGTH = 1L << 56;

    private Fields() {}

    static void require(int length, long needed, String frame) {
        if (length < needed) {
            throw tooShort(length, needed, frame);
        }
    }

    private static MalformedException tooShort(int length, long needed, String frame) {
        return new MalformedException(frame + " frame of " + length + " bytes needs at least " + needed);
    }

    /** Reads a length or an offset. */
    static long length(long address) {
        long value = Memory.getLong(address);
        if (value < 0 || value > MAX_LENGTH) {
            throw new MalformedException("a frame gives the impossible length " + Long.toUnsignedString(value));
        }
        return value;
    }
}
