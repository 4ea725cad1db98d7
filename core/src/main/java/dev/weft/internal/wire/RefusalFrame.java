package dev.weft.internal.wire;

import dev.weft.Status;
import dev.weft.internal.memory.Memory;
import java.util.List;

/**
 * Weft only. It is sent in place of the data or the answer that the peer waits for, when an access is forbidden or a
 * transfer cannot go on.
 *
 * <pre>
 * 0: request id (8), or 0 in place of the next WRITE_ACK   8: reason (1), an index of REASONS
 * </pre>
 */
public final class RefusalFrame {
    public static final int LENGTH = 9;

    private static final List<Status> REASONS = List.of(
            Status.IO_ERROR,
            Status.REGION_CLOSED,
            Status.OUT_OF_BOUNDS,
            Status.ACCESS_DENIED,
            Status.INVALID_PARAMETER,
            Status.INVALID_BUFFER);

    private RefusalFrame() {}

    public static long readRequestId(long body, int length) {
        Fields.require(length, LENGTH, "a refusal");
        return Memory.getLong(body);
    }

    /** Returns the reason; one from a later release reads as an input/output error. */
    public static Status reason(long body) {
        int index = Memory.getByte(body + 8);
        return REASONS.get(index < REASONS.size() ? index : 0).withDetail("at the peer");
    }

    public static void write(long body, long requestId, Status reason) {
        Memory.putLong(body, requestId);
        Memory.putByte(body + 8, Math.max(0, REASONS.indexOf(reason)));
    }
}
