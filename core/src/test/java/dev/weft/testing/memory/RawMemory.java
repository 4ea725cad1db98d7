package dev.weft.testing.memory;

import dev.weft.internal.memory.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Access to native memory by address. */
final class RawMemory {
    @SuppressWarnings("restricted")
    static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final MemorySegment GARBAGE =
            Arena.global().allocate(1 << 20).fill((byte) 0xDB);

    private RawMemory() {}

    /** Overwrites a range, so that whoever reads it by mistake gets the same garbage in every run. */
    static void poison(long address, int length) {
        Memory.copy(GARBAGE.address(), address, length);
    }
}
