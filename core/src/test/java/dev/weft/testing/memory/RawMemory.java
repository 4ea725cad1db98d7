package dev.weft.testing.memory;

import dev.weft.internal.memory.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Access to native memory by address. */
final class RawMemory {

    private static final MemorySegment GARBAGE =
            Arena.global().allocate(1 << 20).fill((byte) 0xDB);

    private RawMemory() {}

    /** Overwrites a range, so that whoever reads it by mistake gets the same garbage in every run. */
    static void poison(long address, int length) {
        MemorySegment.copy(GARBAGE, 0, Memory.slice(address, length), 0, length);
    }
}
