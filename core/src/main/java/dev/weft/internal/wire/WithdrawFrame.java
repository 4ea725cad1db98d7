package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * Weft only. The sender cancels a rendezvous with it, after the RTS. With {@link Feature#WITHDRAWAL} it is final, and
 * has no answer. Without that feature it is only for a tagged message, and the receiver answers with a cancelling
 * ANNOUNCE_ACK if no receive has matched the message.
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
