package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * Weft only. The sender answers an ANNOUNCE_ACK with READ_CONFIRM if the receiver could read the message from the
 * sender's memory. The receive succeeds only then, because until then the sender might have cancelled the send and
 * reused its buffer.
 *
 * <pre>
 * 0: sender's request id (8)   8: 1 if the buffer was still usable (1)
 * </pre>
 */
public final class ConfirmFrame {
    public static final int LENGTH = 9;

    private ConfirmFrame() {}

    public static long readRequestId(long body, int length) {
        Fields.require(length, LENGTH, "a read confirmation");
        return Memory.getLong(body);
    }

    public static boolean isIntact(long body) {
        return (Memory.getByte(body + 8) & 1) != 0;
    }

    public static void write(long body, long requestId, boolean intact) {
        Memory.putLong(body, requestId);
        Memory.putByte(body + 8, intact ? 1 : 0);
    }
}
