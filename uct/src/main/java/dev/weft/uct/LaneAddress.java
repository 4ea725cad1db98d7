package dev.weft.uct;

import dev.weft.Status;
import dev.weft.WeftException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * What one end of a {@link WeftLane} tells the other.
 *
 * <pre>
 * version (1)   lane id (6)   flags (2)   the longest packet (4)   libuct's endpoint address, if it connects to endpoints
 * </pre>
 *
 * @param deviceAtomics flag 1: whether that side lets its device do atomics on its regions
 */
@SuppressWarnings("ArrayRecordComponent")
record LaneAddress(long laneId, boolean deviceAtomics, int packetLimit, byte[] endpoint) {
    private static final byte VERSION = 1;
    private static final int FIXED_LENGTH = 13;
    private static final long DEVICE_ATOMICS = 1L << 48;

    /**
     * Reads one.
     *
     * @throws WeftException if it is damaged, or of another version
     */
    static LaneAddress parse(byte[] bytes) {
        if (bytes.length < FIXED_LENGTH || bytes[0] != VERSION) {
            throw new WeftException(Status.UNSUPPORTED.withDetail("the peer's lane address has an unknown format"));
        }
        ByteBuffer input = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).position(1);
        long word = input.getLong();
        LaneAddress address = new LaneAddress(
                word & (DEVICE_ATOMICS - 1), (word & DEVICE_ATOMICS) != 0, input.getInt(), new byte[input.remaining()]);
        input.get(address.endpoint);
        if (address.packetLimit < WorkerInterface.SHORTEST_COPY_LIMIT) {
            throw new WeftException(
                    Status.PROTOCOL_ERROR.withDetail("the peer takes packets of " + address.packetLimit + " bytes"));
        }
        return address;
    }

    byte[] toBytes() {
        return ByteBuffer.allocate(FIXED_LENGTH + endpoint.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(VERSION)
                .putLong(laneId | (deviceAtomics ? DEVICE_ATOMICS : 0))
                .putInt(packetLimit)
                .put(endpoint)
                .array();
    }
}
