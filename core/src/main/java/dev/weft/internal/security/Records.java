package dev.weft.internal.security;

import java.nio.ByteBuffer;

/**
 * The header of a TLS record.
 *
 * <pre>
 * 0: type (1)   1: version (2)   3: length of the body (2, big-endian)
 * </pre>
 */
public final class Records {
    static final int HEADER_LENGTH = 5;
    static final int LONGEST_PLAINTEXT = 1 << 14;

    /** RFC 8446, section 5.2. */
    static final int LONGEST = HEADER_LENGTH + LONGEST_PLAINTEXT + 256;

    /** What an engine may want free before it wraps or unwraps. The JDK's wants two records if it accepts large ones. */
    static final int ENGINE_ROOM = 34 * 1024;

    static final int CHANGE_CIPHER_SPEC = 20;
    static final int ALERT = 21;
    static final int HANDSHAKE = 22;
    static final int APPLICATION_DATA = 23;

    private static final int MAJOR_VERSION = 3;

    /** The length of the body of a Weft client's first record. Other clients put their whole ClientHello in that. */
    private static final int MARK_LENGTH = 23;

    private Records() {}

    /** Tells whether a stream that starts with these three or more bytes is TLS. None of UCX's starts like that. */
    public static boolean startsTls(byte[] bytes) {
        return bytes[0] >= CHANGE_CIPHER_SPEC
                && bytes[0] <= APPLICATION_DATA
                && bytes[1] == MAJOR_VERSION
                && bytes[2] != 0;
    }

    /** Unlike that, an alert shows only that the peer is some TLS server, since a secured listener refuses in plain text. */
    public static boolean startsClientHello(byte[] bytes) {
        return startsTls(bytes) && bytes[0] == HANDSHAKE;
    }

    /**
     * Cuts the first record of a ClientHello in two, as RFC 8446, section 5.1, allows. A port that also serves other TLS clients
     * knows Weft's by that, whatever its engine. The mark proves nothing: it only chooses who gets the connection.
     */
    static byte[] markAsWeftClient(byte[] flight) {
        int rest = flight.length <= HEADER_LENGTH || flight[0] != HANDSHAKE
                ? 0
                : length(ByteBuffer.wrap(flight), 0) - HEADER_LENGTH - MARK_LENGTH;
        if (rest <= 0) {
            return flight;
        }
        int cut = HEADER_LENGTH + MARK_LENGTH;
        return ByteBuffer.allocate(flight.length + HEADER_LENGTH)
                .put(flight, 0, 3)
                .putShort((short) MARK_LENGTH)
                .put(flight, HEADER_LENGTH, MARK_LENGTH)
                .put(flight, 0, 3)
                .putShort((short) rest)
                .put(flight, cut, flight.length - cut)
                .array();
    }

    /** Tells whether a stream that starts with these bytes, however few, has the {@linkplain #markAsWeftClient mark} so far. */
    public static boolean mayStartWeftClient(byte[] bytes) {
        return (bytes.length < 1 || bytes[0] == HANDSHAKE)
                && (bytes.length < 2 || bytes[1] == MAJOR_VERSION)
                && (bytes.length < 3 || bytes[2] != 0)
                && (bytes.length < 4 || bytes[3] == 0)
                && (bytes.length < 5 || bytes[4] == MARK_LENGTH);
    }

    /** Returns the length of the whole record that starts at an index. */
    static int length(ByteBuffer bytes, int start) {
        return HEADER_LENGTH + Short.toUnsignedInt(bytes.getShort(start + 3));
    }

    /** Tells whether a record can have this header, if its type must be at least the given one. */
    static boolean isPlausible(ByteBuffer bytes, int start, int lowestType) {
        int type = bytes.get(start);
        int length = length(bytes, start);
        return type >= lowestType
                && type <= APPLICATION_DATA
                && bytes.get(start + 1) == MAJOR_VERSION
                && length > HEADER_LENGTH
                && length <= LONGEST;
    }
}
