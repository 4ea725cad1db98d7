package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * UCX's PUT, and Weft's PUT_PART. The initiator of a put sends the bytes for a region in them. The target answers each
 * PUT with a WRITE_ACK, and does not answer a PUT_PART.
 *
 * <pre>
 * 0: address (8)   8: endpoint id (8)   16: memory type (4), 0 for host memory   20: data
 * </pre>
 */
public final class PutFrame {
    public static final int HEADER = 20;

    private PutFrame() {}

    public static void check(int length) {
        Fields.require(length, HEADER, "a put");
    }

    public static long address(long body) {
        return Memory.getLong(body);
    }

    public static long endpointId(long body) {
        return Memory.getLong(body + 8);
    }

    public static void write(long body, long address, long endpointId, int memoryType) {
        Memory.putLong(body, address);
        Memory.putLong(body + 8, endpointId);
        Memory.putInt(body + 16, memoryType);
    }
}
