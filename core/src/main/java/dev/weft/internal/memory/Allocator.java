package dev.weft.internal.memory;

/**
 * Native memory that can all be freed at once, for one thread at a time. The blocks are linked through their own headers,
 * so keeping track of them makes no garbage.
 */
public final class Allocator {
    private static final int OLDER = 0;
    private static final int NEWER = Long.BYTES;
    private static final int HEADER_LENGTH = 2 * Long.BYTES;

    private long newest;

    /** Returns uninitialised memory, aligned to 16 bytes, or 0 if there is none. */
    public long allocate(long length) {
        long header = Memory.allocate(HEADER_LENGTH + length);
        if (header == 0) {
            return 0;
        }
        Memory.putLong(header + OLDER, newest);
        Memory.putLong(header + NEWER, 0);
        if (newest != 0) {
            Memory.putLong(newest + NEWER, header);
        }
        newest = header;
        return header + HEADER_LENGTH;
    }

    public void free(long address) {
        long header = address - HEADER_LENGTH;
        long older = Memory.getLong(header + OLDER);
        long newer = Memory.getLong(header + NEWER);
        if (older != 0) {
            Memory.putLong(older + NEWER, newer);
        }
        if (newer != 0) {
            Memory.putLong(newer + OLDER, older);
        } else {
            newest = older;
        }
        Memory.free(header);
    }

    public void freeAll() {
        while (newest != 0) {
            free(newest + HEADER_LENGTH);
        }
    }
}
