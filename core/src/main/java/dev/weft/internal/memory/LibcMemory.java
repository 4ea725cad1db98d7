package dev.weft.internal.memory;

import dev.weft.internal.foreign.Libc;
import java.lang.foreign.MemorySegment;

/** The C library's functions behind {@link Memory}. They are apart from it, because the portable path must not link them. */
final class LibcMemory {
    private static final MemorySegment MALLOC = Libc.function("malloc");
    private static final MemorySegment MEMSET = Libc.function("memset");
    private static final MemorySegment FREE = Libc.function("free");
    private static final MemorySegment TRIM = Libc.optionalFunction("malloc_trim");

    private LibcMemory() {}

    static long allocate(long length) {
        return Libc.callLong(MALLOC, length, 0, 0, 0, 0, 0);
    }

    static void free(long address) {
        Libc.callLong(FREE, address, 0, 0, 0, 0, 0);
    }

    static void trim() {
        if (TRIM.address() != 0) {
            Libc.callInt(TRIM, 0, 0, 0, 0, 0);
        }
    }

    static void fill(long address, int value, long length) {
        Libc.callLong(MEMSET, address, value, length, 0, 0, 0);
    }
}
