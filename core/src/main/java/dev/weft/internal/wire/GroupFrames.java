package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * Weft only. The short frames of a lane in a group. A frame of the session takes {@link #OVERHEAD} plus its body's length in
 * positions. A lane's <em>count</em> is the sum of those over the frames that it has carried, with each ACK_REQUEST and
 * PADDING.
 *
 * <pre>
 * SEEK          0: position of this lane's next frame (8)   8: 1 if the sender wants regular ACKs, or 0 (1)
 * ACK           0: position up to which all is delivered (8)   8: the count that has arrived on this lane (8)
 *               16: how many bytes the sender of this frame can hold out of order (4)
 *               20: the end of the last frame that it has discarded for lack of room, or 0 (8)
 * ACK_REQUEST   0: position (8); answered at once, and again when that much is delivered
 * PADDING       any bytes, which measure a new lane's speed
 * LEAVE         empty; the last frame on a lane that is of no more use, which its receiver closes
 * END           0: position of the last byte (8)
 * </pre>
 */
public final class GroupFrames {
    public static final int OVERHEAD = 8;
    public static final int POSITION_LENGTH = 8;
    public static final int SEEK_LENGTH = 9;
    public static final int ACK_LENGTH = 28;

    private static final int SECOND = 8;
    private static final int WINDOW = 16;
    private static final int DISCARDED = 20;

    private GroupFrames() {}

    /** Reads the first field of a frame that must have this many bytes. */
    public static long position(long body, int length, int needed) {
        Fields.require(length, needed, "a group's");
        return Fields.length(body);
    }

    public static void writePosition(long body, long position) {
        Memory.putLong(body, position);
    }

    public static void writeSeek(long body, long position, boolean wantsAcks) {
        writePosition(body, position);
        Memory.putByte(body + SECOND, wantsAcks ? 1 : 0);
    }

    public static boolean wantsAcks(long seek) {
        return Memory.getByte(seek + SECOND) != 0;
    }

    public static void writeAck(long body, long delivered, long count, int window, long discarded) {
        writePosition(body, delivered);
        Memory.putLong(body + SECOND, count);
        Memory.putInt(body + WINDOW, window);
        Memory.putLong(body + DISCARDED, discarded);
    }

    public static long count(long ack) {
        return Fields.length(ack + SECOND);
    }

    public static int window(long ack) {
        return Memory.getInt(ack + WINDOW);
    }

    public static long discarded(long ack) {
        return Fields.length(ack + DISCARDED);
    }
}
