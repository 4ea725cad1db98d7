package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * Weft only. The frames that are one number.
 *
 * <pre>
 * PING      0: the nanoseconds between the PONGs that the sender wants from now on, or 0 for just one (8)
 * DRAINED   0: how many of the receiver's active messages the sender has passed to handlers; it passes no more (8)
 * </pre>
 */
public final class WordFrame {
    public static final int LENGTH = Long.BYTES;

    private WordFrame() {}

    public static long read(long body, int length) {
        Fields.require(length, LENGTH, "a heartbeat's or a drain's");
        return Fields.length(body);
    }

    public static void write(long body, long value) {
        Memory.putLong(body, value);
    }
}
