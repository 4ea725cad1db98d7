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
 * 22: sequence (4), left out if 0
 * </pre>
 *
 * Release 1 ends the mark before the features, and so has none. A later version may append fields, and must speak version
 * 1 to a peer that shows it.
 *
 * @param frameLimit the longest body that the worker takes whole
 * @param controlCarriesData flag 1, in a connection message: the listener's socket may become the data lane
 * @param features the {@link Feature} bits that the worker understands
 * @param sequence in a wire-up request, the number that its own field is too narrow for; otherwise 0
 */
public record WeftEntry(long uuid, int frameLimit, boolean controlCarriesData, int features, int sequence) {
    public static final int CHECKSUM = TransportAddress.checksum("weft");

    private static final int MAGIC = 0x54464557;
    private static final int VERSION = 1;
    private static final int FEATURES_OFFSET = 18;
    private static final int SEQUENCE_OFFSET = 22;

    public WeftEntry(long uuid, int frameLimit, boolean controlCarriesData, int features) {
        this(uuid, frameLimit, controlCarriesData, features, 0);
    }

    /** Returns the mark in an entry's interface address, or null if another transport just shares the checksum. */
    static @Nullable WeftEntry parse(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.length < FEATURES_OFFSET || buffer.getInt(0) != MAGIC || bytes[4] == 0) {
            return null;
        }
        int frameLimit = buffer.getInt(14);
        if (frameLimit < Lane.SMALLEST_FRAME_LIMIT) {
            throw new MalformedException("a Weft address gives a frame limit of " + frameLimit + " bytes");
        }
        return new WeftEntry(
                buffer.getLong(6),
                frameLimit,
                (bytes[5] & 1) != 0,
                optional(buffer, FEATURES_OFFSET),
                optional(buffer, SEQUENCE_OFFSET));
    }

    private static int optional(ByteBuffer buffer, int offset) {
        return buffer.limit() < offset + Integer.BYTES ? 0 : buffer.getInt(offset);
    }

    public boolean has(int feature) {
        return (features & feature) != 0;
    }

    byte[] toBytes() {
        ByteBuffer buffer = ByteBuffer.allocate(SEQUENCE_OFFSET + (sequence == 0 ? 0 : Integer.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(MAGIC)
                .put((byte) VERSION)
                .put((byte) (controlCarriesData ? 1 : 0))
                .putLong(uuid)
                .putInt(frameLimit)
                .putInt(features);
        return (sequence == 0 ? buffer : buffer.putInt(sequence)).array();
    }
}
