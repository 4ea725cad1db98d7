package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * The frames by which a receiver finds a tagged message among those that a held-back sender keeps. None takes credit,
 * since none is stored. After TAKE the message counts as announced.
 *
 * <pre>
 * WITHHELD     0: tag (8)   8: request id (8)   16: length (8)    the sender has begun to keep this message
 * QUERY        0: tag (8)   8: mask (8)                           one at a time
 * QUERY_REPLY  as WITHHELD: the earliest match, or request id 0
 * TAKE         0: request id (8)
 * </pre>
 */
public final class WithheldFrame {
    public static final int ENVELOPE_LENGTH = 24;
    public static final int QUERY_LENGTH = 16;
    public static final int TAKE_LENGTH = 8;

    private WithheldFrame() {}

    public static long readTag(long body, int length) {
        Fields.require(length, ENVELOPE_LENGTH, "a withheld message's");
        return Memory.getLong(body);
    }

    public static long requestId(long body) {
        return Memory.getLong(body + 8);
    }

    public static long length(long body) {
        return Fields.length(body + 16);
    }

    public static void writeEnvelope(long body, long tag, long requestId, long length) {
        Memory.putLong(body, tag);
        Memory.putLong(body + 8, requestId);
        Memory.putLong(body + 16, length);
    }

    public static long readQueryTag(long body, int length) {
        Fields.require(length, QUERY_LENGTH, "a query");
        return Memory.getLong(body);
    }

    public static long mask(long body) {
        return Memory.getLong(body + 8);
    }

    public static void writeQuery(long body, long tag, long mask) {
        Memory.putLong(body, tag);
        Memory.putLong(body + 8, mask);
    }

    public static long readTakenId(long body, int length) {
        Fields.require(length, TAKE_LENGTH, "a take");
        return Memory.getLong(body);
    }

    public static void writeTake(long body, long requestId) {
        Memory.putLong(body, requestId);
    }
}
