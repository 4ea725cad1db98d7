package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * A fragment of requested data. In a rendezvous, the sender answers READY with DATA frames (UCX's RNDV_DATA). The
 * target of a get answers with GET_REPLY frames (UCX's GET_REP).
 *
 * <pre>
 * 0: request id (8)   8: offset (8)   16: data
 * </pre>
 */
public final class DataFrame {
    public static final int HEADER = 16;

    private DataFrame() {}

    public static void check(int length) {
        Fields.require(length, HEADER, "a data");
    }

    public static long requestId(long body) {
        return Memory.getLong(body);
    }

    public static long offset(long body) {
        return Fields.length(body + 8);
    }

    public static void write(long body, long requestId, long offset) {
        Memory.putLong(body, requestId);
        Memory.putLong(body + 8, offset);
    }
}
