package dev.weft.internal.wire;

import dev.weft.internal.os.Memory;

/**
 * Flow control between Weft peers. Both ends work out the same cost for each frame that the receiver may have to hold.
 *
 * <pre>
 * CREDIT          0: the total cost that may be sent, since the start (8)   8: the dearest eager message (8)
 * CREDIT_REQUEST  0: the cost that the sender waits for (8)   8: 1 if that is stream data (1)
 * </pre>
 */
public final class CreditFrame {
    public static final int GRANT_LENGTH = 16;
    public static final int REQUEST_LENGTH = 9;

    /** The cost of a message's bookkeeping, and of a put, get or atomic that is owed an answer. */
    public static final int BASE_COST = 256;

    private CreditFrame() {}

    /** Returns the cost of a message that carries these bytes. The eighth pays for rounding up its buffer. */
    public static long cost(long carried) {
        return BASE_COST + carried + (carried >>> 3);
    }

    public static long readLimit(long body, int length) {
        Fields.require(length, GRANT_LENGTH, "a credit");
        return Memory.getLong(body);
    }

    public static long ceiling(long body) {
        return Memory.getLong(body + 8);
    }

    public static void writeGrant(long body, long limit, long ceiling) {
        Memory.putLong(body, limit);
        Memory.putLong(body + 8, ceiling);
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
