package dev.weft.internal.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The body of UCX's WIREUP frame. Two endpoints exchange these while they connect, to learn each other's ids and
 * addresses.
 *
 * <pre>
 * 0: type (1)   1: error mode (1)   2: sequence (2)   4: sender's id (8)   12: receiver's id (8)   20: address
 * </pre>
 *
 * @param sequence the number of this endpoint among the sender's endpoints to this worker, from 0 to 65535; unused in a
 *     connection through a listener
 * @param receiverId 0 if the sender does not know it
 */
public record WireupMessage(int type, int errorMode, int sequence, long senderId, long receiverId, Address address) {
    public static final int PRE_REQUEST = 0;
    public static final int REQUEST = 1;
    public static final int REPLY = 2;
    public static final int ACK = 3;
    public static final int CHECK = 4;
    public static final int REMOVED = 5;
    public static final int REPLY_RECONFIGURED = 6;

    public static final int MODE_NONE = 0;
    public static final int MODE_PEER = 1;
    /** Parsed, so that the refusal of a peer that asks for it can name the mode. */
    public static final int MODE_FAILOVER = 2;

    /** The sequence of an endpoint that has no number, or whose number is in its {@link WeftEntry}. */
    public static final int NO_SEQUENCE = 0xFFFF;

    private static final int HEADER_BYTES = 20;

    /**
     * Reads a frame's body.
     *
     * @throws MalformedException if it is not a wire-up message of a known type
     */
    public static WireupMessage parse(byte[] body) {
        if (body.length < HEADER_BYTES) {
            throw new MalformedException(
                    "a wire-up message has " + body.length + " bytes, but its header needs " + HEADER_BYTES);
        }
        ByteBuffer input = ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN);
        int type = Byte.toUnsignedInt(input.get());
        if (type > REPLY_RECONFIGURED) {
            throw new MalformedException("a wire-up message has the unknown type " + type);
        }
        return new WireupMessage(
                type,
                knownMode(Byte.toUnsignedInt(input.get()), "a wire-up message"),
                Short.toUnsignedInt(input.getShort()),
                input.getLong(),
                input.getLong(),
                AddressFormat.parseWireup(Arrays.copyOfRange(body, HEADER_BYTES, body.length)));
    }

    /** Returns the number of the sender's endpoint, or a negative one if it has none. */
    public int fullSequence() {
        WeftEntry weftEntry = address.weft();
        return sequence != NO_SEQUENCE
                ? sequence
                : weftEntry != null && weftEntry.sequence() >= NO_SEQUENCE ? weftEntry.sequence() : -1;
    }

    /** Returns the frame's body. */
    public byte[] toBytes() {
        byte[] packed = AddressFormat.packWireup(address);
        return ByteBuffer.allocate(HEADER_BYTES + packed.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) type)
                .put((byte) errorMode)
                .putShort((short) sequence)
                .putLong(senderId)
                .putLong(receiverId)
                .put(packed)
                .array();
    }

    static int knownMode(int mode, String message) {
        if (mode > MODE_FAILOVER) {
            throw new MalformedException(message + " has the unknown error mode " + mode);
        }
        return mode;
    }
}
