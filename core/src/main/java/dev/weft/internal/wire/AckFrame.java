package dev.weft.internal.wire;

import dev.weft.Status;
import dev.weft.internal.memory.Memory;

/**
 * Completes a send that waits for its receiver. The receiver sends SYNC_ACK (UCX's EAGER_SYNC_ACK) when a receive has
 * matched a synchronous eager message. It sends ANNOUNCE_ACK (UCX's ATS) in a rendezvous, when it has read the data
 * from the sender's memory or wants none of it.
 *
 * <pre>
 * SYNC_ACK      0: request id (8)   8: status (1)
 * ANNOUNCE_ACK  0: request id (8)   8: status (1)   9: the length in the RTS (8), which a peer may omit
 * </pre>
 */
public final class AckFrame {
    public static final int SYNC_LENGTH = 9;
    public static final int ANNOUNCE_LENGTH = 17;

    private AckFrame() {}

    public static void check(int length) {
        Fields.require(length, SYNC_LENGTH, "an acknowledgement");
    }

    public static long requestId(long body) {
        return Memory.getLong(body);
    }

    public static Status status(long body) {
        int code = (byte) Memory.getByte(body + 8);
        if (code > 0) {
            throw new MalformedException("an acknowledgement has the status " + code);
        }
        return code == 0 ? Status.OK : Status.ofCode(code).withDetail("the receiver did not take the message");
    }

    public static void write(long body, long requestId, Status status) {
        Memory.putLong(body, requestId);
        Memory.putByte(body + 8, status.code());
    }

    public static void writeLength(long body, long length) {
        Memory.putLong(body + SYNC_LENGTH, length);
    }
}
