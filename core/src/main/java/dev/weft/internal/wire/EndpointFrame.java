package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * The frames whose header is only an endpoint id. STREAM (UCX's STREAM_DATA) carries the bytes of a stream send.
 * WRITE_ACK (UCX's CMPL) is the target's answer to a put, or to an atomic that fetches nothing.
 *
 * <pre>
 * STREAM     0: endpoint id (8)   8: data
 * WRITE_ACK  0: endpoint id (8)
 * </pre>
 */
public final class EndpointFrame {
    public static final int HEADER = 8;

    private EndpointFrame() {}

    public static long readEndpointId(long body, int length) {
        Fields.require(length, HEADER, "a stream or completion");
        return Memory.getLong(body);
    }

    public static void write(long body, long endpointId) {
        Memory.putLong(body, endpointId);
    }
}
