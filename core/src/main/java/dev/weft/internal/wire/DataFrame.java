package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * A piece of the data that a request has asked for: DATA in a rendezvous, or GET_REPLY.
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
