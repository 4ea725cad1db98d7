package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * UCX's RTR (ready to receive). The receiver sends it once a receive has matched an RTS, to ask for the data. Between
 * Weft peers, a receiver whose buffer is too short asks only for what fits.
 *
 * <pre>
 * 0: sender's request id (8)   8: receiver's request id (8)   16: address (8), 0 from Weft
 * 24: length (8), where 0 means all   32: offset (8)   40: a remote key if there is an address
 * </pre>
 */
public final class ReadyFrame {
    public static final int LENGTH = 40;

    private ReadyFrame() {}

    public static void check(long body, int length) {
        Fields.require(length, LENGTH, "a rendezvous request");
        if (Memory.getLong(body + 32) != 0) {
            throw new MalformedException("the peer asks for a message in parts, as UCX does for GPU memory");
        }
    }

    public static long senderId(long body) {
        return Memory.getLong(body);
    }

    public static long receiverId(long body) {
        return Memory.getLong(body + 8);
    }

    public static long length(long body) {
        return Fields.length(body + 24);
    }

    public static void write(long body, long senderId, long receiverId, long length) {
        Memory.putLong(body, senderId);
        Memory.putLong(body + 8, receiverId);
        Memory.putLong(body + 16, 0);
        Memory.putLong(body + 24, length);
        Memory.putLong(body + 32, 0);
    }
}
