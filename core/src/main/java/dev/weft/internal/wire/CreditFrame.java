package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * Weft only: flow control. Both ends compute the same cost for each frame that the receiver may have to buffer. The
 * receiver sends CREDIT to grant more credit, or to change the sender's limits. The sender sends CREDIT_REQUEST when it
 * has too little, and CREDIT_RETURN when its unused credit has expired.
 *
 * <pre>
 * CREDIT          0: the total cost that may be sent, since the start (8)   8: the highest cost of an eager message (8)
 *                 with {@link Feature#FAIR_SHARES}, 16: flags (4)   20: how many CREDIT_RETURN frames have arrived (4)
 * CREDIT_RETURN   0: the total cost that the sender keeps, since the start (8)
 * CREDIT_REQUEST  0: the cost that the sender waits for (8)   8: 1 if that is stream data (1)
 * </pre>
 */
public final class CreditFrame {
    public static final int GRANT_LENGTH = 16;
    public static final int FLAGGED_GRANT_LENGTH = 24;
    public static final int RETURN_LENGTH = 8;
    public static final int REQUEST_LENGTH = 9;

    /** The sender has used up its share. It keeps its tagged messages, and uses credit only for other operations. */
    public static final int HELD_BACK = 1;

    /** A sender that is held back may also use its credit for stream bytes. */
    public static final int STREAM_OPEN = 2;

    /** The cost of a message's bookkeeping, and of a put, get or atomic whose reply has not been sent. */
    public static final int BASE_COST = 256;

    private CreditFrame() {}

    /** Returns the cost of a message with this many bytes. The extra eighth covers the rounding up of its buffer. */
    public static long cost(long payloadLength) {
        return BASE_COST + payloadLength + (payloadLength >>> 3);
    }

    public static long readLimit(long body, int length) {
        Fields.require(length, GRANT_LENGTH, "a credit");
        return Memory.getLong(body);
    }

    public static long maxEagerCost(long body) {
        return Memory.getLong(body + 8);
    }

    public static void writeGrant(long body, long limit, long ceiling) {
        Memory.putLong(body, limit);
        Memory.putLong(body + 8, ceiling);
    }

    public static int readFlags(long body, int length) {
        Fields.require(length, FLAGGED_GRANT_LENGTH, "a credit");
        return Memory.getInt(body + 16);
    }

    public static int returns(long body) {
        return Memory.getInt(body + 20);
    }

    public static void writeFlags(long body, int flags, int returns) {
        Memory.putInt(body + 16, flags);
        Memory.putInt(body + 20, returns);
    }

    public static long readKept(long body, int length) {
        Fields.require(length, RETURN_LENGTH, "a credit return");
        return Memory.getLong(body);
    }

    public static void writeReturn(long body, long kept) {
        Memory.putLong(body, kept);
    }

    public static long readNeed(long body, int length) {
        Fields.require(length, REQUEST_LENGTH, "a credit request");
        return Fields.length(body);
    }

    public static boolean isForStream(long body) {
        return (Memory.getByte(body + 8) & 1) != 0;
    }

    public static void writeRequest(long body, long need, boolean forStream) {
        Memory.putLong(body, need);
        Memory.putByte(body + 8, forStream ? 1 : 0);
    }
}
