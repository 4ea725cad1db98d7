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

    private Records() {}

    /** Tells whether a stream that starts with these three or more bytes is TLS. None of UCX's starts like that. */
    public static boolean startsTls(byte[] bytes) {
        return bytes[0] >= CHANGE_CIPHER_SPEC
                && bytes[0] <= APPLICATION_DATA
                && bytes[1] == MAJOR_VERSION
                && bytes[2] != 0;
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
