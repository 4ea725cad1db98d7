package dev.weft.internal.wire;

import dev.weft.internal.security.Token;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.TransportAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The address entry that identifies a worker as Weft's, and lists its features. Native UCX ignores it.
 *
 * <pre>
 * 0: magic "WEFT" (4)   4: version (1)   5: flags (1)   6: uuid (8)   14: frame limit (4)   18: features (4)
 * 22: sequence (4), left out if it is 0 and the last field   26: token (16), if there is one
 * </pre>
 *
 * Release 1's entry ends before the features, which therefore read as 0. A later version may append fields, and must
 * use version 1 with a peer whose entry has that version.
 *
 * @param frameLimit the longest frame body that the worker accepts
 * @param controlCarriesData flag 1, in a connection message: the control connection may become the data lane
 * @param features the {@link Feature} bits that the worker understands
 * @param sequence in a wire-up request, the sequence number if it does not fit in the request's own field; otherwise 0
 * @param secured flag 2: the worker takes only peers that authenticate
 * @param resumes flag 4, in a wire-up request or reply: the endpoint asks to survive the loss of its lane
 * @param token in the wire-up request of a secured listener's client, what ties the lane to the control connection
 */
public record WeftEntry(
        long uuid,
        int frameLimit,
        boolean controlCarriesData,
        int features,
        int sequence,
        boolean secured,
        boolean resumes,
        @Nullable Token token) {
    public static final int CHECKSUM = TransportAddress.checksum("weft");

    private static final int MAGIC = 0x54464557;
    private static final int VERSION = 1;
    private static final int FEATURES_OFFSET = 18;
    private static final int SEQUENCE_OFFSET = 22;
    private static final int TOKEN_OFFSET = 26;
    private static final int CARRIES_DATA = 1;
    private static final int SECURED = 2;
    private static final int RESUMES = 4;

    public WeftEntry(long uuid, int frameLimit, boolean controlCarriesData, int features) {
        this(uuid, frameLimit, controlCarriesData, features, 0, false, false, null);
    }

    /**
     * Parses an entry's interface address. It returns null for another transport that happens to have the same
     * checksum.
     */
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
                (bytes[5] & CARRIES_DATA) != 0,
                optional(buffer, FEATURES_OFFSET),
                optional(buffer, SEQUENCE_OFFSET),
                (bytes[5] & SECURED) != 0,
                (bytes[5] & RESUMES) != 0,
                bytes.length < TOKEN_OFFSET + Token.LENGTH ? null : Token.read(buffer.position(TOKEN_OFFSET)));
    }

    private static int optional(ByteBuffer buffer, int offset) {
        return buffer.limit() < offset + Integer.BYTES ? 0 : buffer.getInt(offset);
    }

    public boolean has(int feature) {
        return (features & feature) != 0;
    }

    byte[] toBytes() {
        ByteBuffer buffer = ByteBuffer.allocate(TOKEN_OFFSET + Token.LENGTH)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(MAGIC)
                .put((byte) VERSION)
                .put((byte)
                        ((controlCarriesData ? CARRIES_DATA : 0) | (secured ? SECURED : 0) | (resumes ? RESUMES : 0)))
                .putLong(uuid)
                .putInt(frameLimit)
                .putInt(features);
        if (sequence != 0 || token != null) {
            buffer.putInt(sequence);
        }
        if (token != null) {
            token.write(buffer);
        }
        return Arrays.copyOf(buffer.array(), buffer.position());
    }
}
