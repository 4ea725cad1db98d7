package dev.weft.testing.memory;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Segments;
import java.lang.foreign.MemorySegment;

/** A native copy of some bytes, spoilt on closing, so that whoever keeps its address reads garbage. */
record Scratch(long address, int length) implements AutoCloseable {
    @SuppressWarnings("restricted")
    private static final MemorySegment EVERYTHING = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    static Scratch of(byte[] bytes, int offset, int length) {
        long address = Memory.allocate(length + 1L);
        Segments.read(MemorySegment.ofArray(bytes), offset, address, length);
        return new Scratch(address, length);
    }

    static void spoil(long address, int length) {
        EVERYTHING.asSlice(address, length).fill((byte) 0xDB);
    }

    @Override
    public void close() {
        spoil(address, length);
        Memory.free(address);
    }
}
