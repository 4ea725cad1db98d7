package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * Weft only. A sender that flow control holds back keeps its tagged messages, and these frames let the receiver find
 * one of them. The sender sends WITHHELD for each message that it keeps. The receiver sends QUERY on behalf of a
 * receive or a probe, and the sender answers with QUERY_REPLY. The receiver then sends TAKE, after which the message is
 * treated as if it had arrived in an RTS. None of these frames uses credit, since none is buffered.
 *
 * <pre>
 * WITHHELD     0: tag (8)   8: request id (8)   16: length (8)
 * QUERY        0: tag (8)   8: mask (8); only one query is outstanding at a time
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
