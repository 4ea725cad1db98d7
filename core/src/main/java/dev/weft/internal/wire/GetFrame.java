package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * UCX's GET_REQ. The initiator of a get sends it to ask for bytes of a region, which come back in GET_REPLY frames.
 *
 * <pre>
 * 0: address (8)   8: length (8)   16: endpoint id (8)   24: request id (8)   32: memory type (4)
 * </pre>
 */
public final class GetFrame {
    public static final int LENGTH = 36;

    private GetFrame() {}

    public static void check(int length) {
        Fields.require(length, LENGTH, "a get");
    }

    public static long address(long body) {
        return Memory.getLong(body);
    }

    public static long length(long body) {
        return Fields.length(body + 8);
    }

    public static long endpointId(long body) {
        return Memory.getLong(body + 16);
    }

    public static long requestId(long body) {
        return Memory.getLong(body + 24);
    }

    public static void write(long body, long address, long length, long endpointId, long requestId, int memoryType) {
        Memory.putLong(body, address);
        Memory.putLong(body + 8, length);
        Memory.putLong(body + 16, endpointId);
        Memory.putLong(body + 24, requestId);
        Memory.putInt(body + 32, memoryType);
    }
}
