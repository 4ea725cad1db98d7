package dev.weft.uct.binding;

import dev.weft.internal.memory.Memory;
import java.lang.foreign.Arena;

/** Memory for the arguments of calls off the data path. */
final class Scratch implements AutoCloseable {
    private final Arena arena = Arena.ofConfined();

    /** Returns zeroes, enough for any structure or result. */
    long room() {
        return room(Layout.ROOM);
    }

    long room(long length) {
        return arena.allocate(length, Long.BYTES).address();
    }

    long string(String text) {
        return arena.allocateFrom(text).address();
    }

    /** Pads a peer's address, because libuct reads one without being told its length. */
    long address(byte[] bytes) {
        long copy = room(Layout.ROOM + (long) bytes.length);
        Memory.putBytes(copy, bytes);
        return copy;
    }

    @Override
    public void close() {
        arena.close();
    }
}
