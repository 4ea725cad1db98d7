package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * Weft only. An endpoint sends it in a graceful close, after its flush, so that the peer can tell the close from a
 * crash.
 *
 * <pre>
 * 0: how many of the peer's frames have been read on this lane (8)
 * </pre>
 */
public final class CloseFrame {
    public static final int LENGTH = 8;

    private CloseFrame() {}

    public static long readFrameCount(long body, int length) {
        Fields.require(length, LENGTH, "a close");
        return Memory.getLong(body);
    }

    public static void write(long body, long frameCount) {
        Memory.putLong(body, frameCount);
    }
}
