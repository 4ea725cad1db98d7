package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * An eager active message: UCX's AM_SINGLE, AM_SINGLE_REPLY, AM_FIRST and AM_MIDDLE. The sender uses an ONLY frame if
 * the message fits in one, and otherwise a FIRST frame followed by MIDDLE frames.
 *
 * <p>The <em>word</em> holds the handler's id (2), flags (2) and the length of the user's header (4). The other fixed
 * fields have 8 bytes each. Those after the data are the <em>footer</em>, and are located from the end of the frame.
 *
 * <pre>
 * ACTIVE_ONLY        word, data, header
 * ACTIVE_ONLY_REPLY  word, data, header, endpoint id
 * ACTIVE_FIRST       word, data, header, message id, endpoint id, total length
 * ACTIVE_MIDDLE      offset, data, message id, endpoint id
 * </pre>
 */
public final class ActiveFrame {
    public static final int LARGEST_ID = 0xFFFF;
    public static final int HEADER = 8;
    public static final int REPLY_FOOTER = 8;
    public static final int MIDDLE_FOOTER = 16;
    public static final int FIRST_FOOTER = 24;

    private static final long REPLY_FLAG = 1 << 16;

    private ActiveFrame() {}

    public static long word(int id, boolean reply, int headerLength) {
        return id | (reply ? REPLY_FLAG : 0) | (long) headerLength << 32;
    }

    /** Overrides the reply flag, for frames whose id already says whether a reply endpoint is named. */
    public static long withReply(long word, boolean reply) {
        return reply ? word | REPLY_FLAG : word & ~REPLY_FLAG;
    }

    public static int id(long word) {
        return (int) word & LARGEST_ID;
    }

    public static boolean wantsReply(long word) {
        return (word & REPLY_FLAG) != 0;
    }

    public static long headerLength(long word) {
        return word >>> 32;
    }

    /** Reads the word, and checks that the frame holds a user header of the length that the word gives. */
    public static long readWord(long body, int length, int footerLength) {
        Fields.require(length, HEADER, "an active message");
        long word = Memory.getLong(body);
        Fields.require(length, HEADER + headerLength(word) + footerLength, "an active message");
        return word;
    }

    public static long readOffset(long body, int length) {
        Fields.require(length, HEADER + MIDDLE_FOOTER, "an active message");
        return Fields.length(body);
    }

    public static long replyEndpointId(long footer) {
        return Memory.getLong(footer);
    }

    public static long messageId(long footer) {
        return Memory.getLong(footer);
    }

    public static long endpointId(long footer) {
        return Memory.getLong(footer + 8);
    }

    public static long totalLength(long footer) {
        return Fields.length(footer + 16);
    }

    public static void writeStart(long body, long wordOrOffset) {
        Memory.putLong(body, wordOrOffset);
    }

    public static void writeReplyFooter(long footer, long endpointId) {
        Memory.putLong(footer, endpointId);
    }

    public static void writeMiddleFooter(long footer, long messageId, long endpointId) {
        Memory.putLong(footer, messageId);
        Memory.putLong(footer + 8, endpointId);
    }

    public static void writeFirstFooter(long footer, long messageId, long endpointId, long totalLength) {
        writeMiddleFooter(footer, messageId, endpointId);
        Memory.putLong(footer + 16, totalLength);
    }
}
