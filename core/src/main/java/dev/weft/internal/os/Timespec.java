package dev.weft.internal.os;

import dev.weft.internal.memory.Memory;

/** The layout of {@code struct timespec}: seconds, then nanoseconds. */
final class Timespec {
    static final int LENGTH = 2 * Long.BYTES;

    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private Timespec() {}

    static void put(long address, long nanos) {
        Memory.putLong(address, nanos / NANOS_PER_SECOND);
        Memory.putLong(address + Long.BYTES, nanos % NANOS_PER_SECOND);
    }
}
