package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * Bytes for a region: PUT or PUT_PART.
 *
 * <pre>
 * 0: address (8)   8: endpoint id (8)   16: memory type (4), 0 for the host's   20: data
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
