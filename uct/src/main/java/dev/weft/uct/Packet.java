package dev.weft.uct;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.Lane;

/**
 * An active message between Weft peers. libuct has only 32 ids and does not say who sent a message, so all packets use
 * the one id that UCP leaves free, and start with a little-endian header:
 *
 * <pre>
 * kind (1)   more (1)   the receiving lane's id (6)   a frame's body, or the next piece of it
 * </pre>
 *
 * The kind is a frame id, or one of the control packets below, which have no body.
 * {@code more} is 1 if a piece follows.
 */
final class Packet {
    static final int MESSAGE_ID = 0;
    static final int HEADER_LENGTH = 8;
    static final long LANE_ID_LIMIT = 1L << 48;
    static final int FRAME_LIMIT = Lane.SMALLEST_FRAME_LIMIT;

    /** Gives back a {@link CreditWindow#GRANT} of the window. */
    static final int CREDIT = 32;

    /** The sender has closed the lane. */
    static final int END = 33;

    /** Is ignored on arrival. It gives a flush something to confirm. */
    static final int PROBE = 34;

    private Packet() {}

    static void writeHeader(long packet, long laneId, int kind, boolean more) {
        Memory.putLong(packet, laneId << 16 | (more ? 1 << 8 : 0) | kind);
    }

    static int kind(long packet) {
        return Memory.getByte(packet);
    }

    static boolean hasMore(long packet) {
        return Memory.getByte(packet + 1) != 0;
    }

    static long laneId(long packet) {
        return Memory.getLong(packet) >>> 16;
    }

    static boolean isFrame(int kind) {
        return (kind >= 1 && kind < 32) || (kind >= 64 && kind < 128);
    }
}
