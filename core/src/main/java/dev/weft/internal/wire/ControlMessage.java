package dev.weft.internal.wire;

import static dev.weft.internal.wire.WireupMessage.MODE_FAILOVER;
import static dev.weft.internal.wire.WireupMessage.MODE_NONE;
import static dev.weft.internal.wire.WireupMessage.MODE_PEER;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The private data of a connection message, which UCX calls sockaddr data. A client sends one on the control connection
 * to a listener, and the server answers with one when it accepts.
 *
 * <pre>
 * version 1    0: sender's endpoint id (8)   8: error mode (1)         9: 02 00   11: address
 * version 2    0: sender's endpoint id (8)   8: 0x20 + mode flags (1)  9: address
 * </pre>
 *
 * @param headerVersion 1 or 2; a server answers in its client's version
 * @param errorMode one of {@link WireupMessage}'s modes
 */
public record ControlMessage(long endpointId, int headerVersion, int errorMode, Address address) {
    private static final int COMMON_BYTES = 9;
    private static final int VERSION_SHIFT = 5;
    private static final int MODE_MASK = 0x1F;
    private static final int FLAG_PEER = 1;
    private static final int FLAG_FAILOVER = 2;
    /** Says that the address lacks its device addresses. */
    private static final byte ADDRESS_KIND = 2;

    /**
     * Reads the private data.
     *
     * @throws MalformedException if it is not a connection message of a known version
     */
    public static ControlMessage parse(byte[] bytes) {
        require(bytes, COMMON_BYTES);
        int header = Byte.toUnsignedInt(bytes[Long.BYTES]);
        int version = (header >>> VERSION_SHIFT) + 1;
        if (version > 2) {
            throw new MalformedException(
                    "a connection message has header version " + version + ", but only 1 and 2 are known");
        }
        require(bytes, headerBytes(version));
        if (version == 1 && bytes[COMMON_BYTES] != ADDRESS_KIND) {
            throw new MalformedException(
                    "a connection message has address kind " + bytes[COMMON_BYTES] + " instead of " + ADDRESS_KIND);
        }
        return new ControlMessage(
                ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(),
                version,
                version == 1 ? WireupMessage.knownMode(header & MODE_MASK, "a connection message") : modeOf(header),
                AddressFormat.parseConnectionMessage(Arrays.copyOfRange(bytes, headerBytes(version), bytes.length)));
    }

    /** Returns the private data. */
    public byte[] toBytes() {
        byte[] packed = AddressFormat.packConnectionMessage(address);
        ByteBuffer output = ByteBuffer.allocate(headerBytes(headerVersion) + packed.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(endpointId);
        if (headerVersion == 1) {
            output.put((byte) errorMode).put(ADDRESS_KIND).put((byte) 0);
        } else {
            output.put((byte) ((1 << VERSION_SHIFT) | flagsOf(errorMode)));
        }
        return output.put(packed).array();
    }

    private static int headerBytes(int version) {
        return version == 1 ? COMMON_BYTES + 2 : COMMON_BYTES;
    }

    private static int modeOf(int flags) {
        if ((flags & FLAG_FAILOVER) != 0) {
            return MODE_FAILOVER;
        }
        return (flags & FLAG_PEER) != 0 ? MODE_PEER : MODE_NONE;
    }

    private static int flagsOf(int mode) {
        return switch (mode) {
            case MODE_PEER -> FLAG_PEER;
            case MODE_FAILOVER -> FLAG_PEER | FLAG_FAILOVER;
            default -> 0;
        };
    }

    private static void require(byte[] bytes, int length) {
        if (bytes.length < length) {
            throw new MalformedException(
                    "a connection message has " + bytes.length + " bytes, but its header needs " + length);
        }
    }
}
