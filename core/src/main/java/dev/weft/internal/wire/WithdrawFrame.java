package dev.weft.internal.wire;

import dev.weft.internal.os.Memory;

/**
 * Takes back a tagged announcement between Weft peers. If it is still unmatched, the answer is a cancelling ANNOUNCE_ACK.
 *
 * <pre>
 * 0: tag (8)   8: sender's request id (8)
 * </pre>
 */
public final class WithdrawFrame {
    public static final int LENGTH = 16;

    private WithdrawFrame() {}

    public static long readTag(long body, int length) {
        Fields.require(length, LENGTH, "a withdrawal");
        return Memory.getLong(body);
    }

    public static long requestId(long body) {
        return Memory.getLong(body + 8);
    }

    public static void write(long body, long tag, long requestId) {
        Memory.putLong(body, tag);
        Memory.putLong(body + 8, requestId);
    }
}
