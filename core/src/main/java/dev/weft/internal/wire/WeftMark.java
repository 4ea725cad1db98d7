package dev.weft.internal.wire;

import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.TransportAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The address entry by which one Weft worker knows another. Native UCX ignores it.
 *
 * <pre>
 * 0: magic "WEFT" (4)   4: version (1)   5: flags (1)   6: uuid (8)   14: frame limit (4)   18: features (4)
 * </pre>
 *
 * Release 1 ends the mark before the features, and so has none. A later version may append fields, and must speak version
 * 1 to a peer that shows it.
 *
 * @param frameLimit the longest body that the worker takes whole
 * @param callCarriesData flag 1, in a connection message: the listener's socket may become the data lane
 * @param features the {@link Feature} bits that the worker understands
 */
public record WeftMark(long uuid, int frameLimit, boolean callCarriesData, int features) {
    public static final int CHECKSUM = TransportAddress.checksum("weft");

    private static final int MAGIC = 0x54464557;
    private static final int VERSION = 1;
    private static final int FEATURES_OFFSET = 18;
    private static final int LENGTH = FEATURES_OFFSET + Integer.BYTES;

    /** Returns the mark in an entry's interface address, or null if another transport just shares the checksum. */
    static @Nullable WeftMark parse(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.length < FEATURES_OFFSET || buffer.getInt(0) != MAGIC || bytes[4] == 0) {
            return null;
        }
        int frameLimit = buffer.getInt(14);
        if (frameLimit < Lane.SMALLEST_FRAME_LIMIT) {
            throw new MalformedException("a Weft address gives a frame limit of " + frameLimit + " bytes");
        }
        int features = bytes.length < LENGTH ? 0 : buffer.getInt(FEATURES_OFFSET);
        return new WeftMark(buffer.getLong(6), frameLimit, (bytes[5] & 1) != 0, features);
    }

    public boolean has(int feature) {
        return (features & feature) != 0;
    }

    byte[] toBytes() {
        return ByteBuffer.allocate(LENGTH)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(MAGIC)
                .put((byte) VERSION)
                .put((byte) (callCarriesData ? 1 : 0))
                .putLong(uuid)
                .putInt(frameLimit)
                .putInt(features)
                .array();
    }
}
