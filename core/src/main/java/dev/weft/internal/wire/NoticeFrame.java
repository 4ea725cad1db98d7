package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * Weft only. The initiator of a put with completion data sends PUT_NOTICE after the put's bytes. The target answers it
 * as it answers a put.
 *
 * <pre>
 * 0: address (8)   8: length (8)   16: completion data (8)
 * </pre>
 */
public final class NoticeFrame {
    public static final int LENGTH = 24;

    private NoticeFrame() {}

    public static long readAddress(long body, int length) {
        Fields.require(length, LENGTH, "a put notice");
        return Memory.getLong(body);
    }

    public static long length(long body) {
        return Fields.length(body + 8);
    }

    public static long data(long body) {
        return Memory.getLong(body + 16);
    }

    public static void write(long body, long address, long length, long data) {
        Memory.putLong(body, address);
        Memory.putLong(body + 8, length);
        Memory.putLong(body + 16, data);
    }
}
