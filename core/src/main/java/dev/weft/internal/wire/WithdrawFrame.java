package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * Takes back an announcement between Weft peers. With {@link Feature#WITHDRAWAL} it is final, and has no answer. Without,
 * it is only for a tagged message, and is answered by a cancelling ANNOUNCE_ACK if that is still unmatched.
 *
 * <pre>
 * 0: tag (8)   8: sender's request id (8)
 * </pre>
 */
public final class WithdrawFrame {
    public static final int LENGTH = 16;

    private WithdrawFrame() {}

    public static long readRequestId(long body, int length) {
        Fields.require(length, LENGTH, "a withdrawal");
        return Memory.getLong(body + 8);
    }

    public static void write(long body, long tag, long requestId) {
        Memory.putLong(body, tag);
        Memory.putLong(body + 8, requestId);
    }
}
