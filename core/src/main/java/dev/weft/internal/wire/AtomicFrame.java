package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;

/**
 * UCX's ATOMIC_REQ and ATOMIC_REP. The initiator sends ATOMIC for an operation on a word of 4 or 8 bytes. The target
 * answers with ATOMIC_REPLY if the operation fetches, and otherwise with WRITE_ACK.
 *
 * <pre>
 * ATOMIC        0: address (8)   8: endpoint id (8)   16: request id (8), 0 if nothing is fetched
 *               24: width (1)   25: operation (1)   26: operand, or the expected word and its replacement
 * ATOMIC_REPLY  0: request id (8)   8: the previous word
 * </pre>
 */
public final class AtomicFrame {
    public static final int ADD = 0;
    public static final int AND = 1;
    public static final int OR = 2;
    public static final int XOR = 3;
    public static final int SWAP = 4;
    public static final int COMPARE_AND_SWAP = 5;

    // With Feature.MORE_ATOMICS.
    public static final int MIN = 6;
    public static final int MAX = 7;
    public static final int FLOAT_ADD = 8;

    private static final int HEADER = 26;
    private static final int REPLY_HEADER = 8;

    private AtomicFrame() {}

    public static int length(int operation, int width) {
        return HEADER + (operation == COMPARE_AND_SWAP ? 2 * width : width);
    }

    public static int readWidth(long body, int length) {
        Fields.require(length, HEADER, "an atomic");
        int width = Memory.getByte(body + 24);
        if (width != Integer.BYTES && width != Long.BYTES) {
            throw new MalformedException("an atomic is " + width + " bytes wide, not 4 or 8");
        }
        return width;
    }

    /** Reads the operation, and checks that the frame holds its operands. */
    public static int readOperation(long body, int length, int width, boolean hasMoreAtomics) {
        int operation = Memory.getByte(body + 25);
        if (operation > (hasMoreAtomics ? FLOAT_ADD : COMPARE_AND_SWAP)) {
            throw new MalformedException("there is no atomic operation " + operation);
        }
        Fields.require(length, length(operation, width), "an atomic");
        return operation;
    }

    public static long address(long body) {
        return Memory.getLong(body);
    }

    public static long endpointId(long body) {
        return Memory.getLong(body + 8);
    }

    public static long requestId(long body) {
        return Memory.getLong(body + 16);
    }

    public static long operand(long body, int width) {
        return word(body + HEADER, width);
    }

    public static long replacement(long body, int operation, int width) {
        return operation == COMPARE_AND_SWAP ? word(body + HEADER + width, width) : 0;
    }

    public static void write(long body, long address, long endpointId, long requestId) {
        Memory.putLong(body, address);
        Memory.putLong(body + 8, endpointId);
        Memory.putLong(body + 16, requestId);
    }

    public static void writeOperation(long body, int operation, int width, long operand, long replacement) {
        Memory.putByte(body + 24, width);
        Memory.putByte(body + 25, operation);
        putWord(body + HEADER, width, operand);
        if (operation == COMPARE_AND_SWAP) {
            putWord(body + HEADER + width, width, replacement);
        }
    }

    public static int replyLength(int width) {
        return REPLY_HEADER + width;
    }

    public static long readReplyId(long body, int length) {
        Fields.require(length, REPLY_HEADER, "an atomic's reply");
        return Memory.getLong(body);
    }

    public static long readReplyValue(long body, int length, int width) {
        Fields.require(length, replyLength(width), "an atomic's reply");
        return word(body + REPLY_HEADER, width);
    }

    public static void writeReply(long body, long requestId, int width, long value) {
        Memory.putLong(body, requestId);
        putWord(body + REPLY_HEADER, width, value);
    }

    private static long word(long address, int width) {
        return width == Long.BYTES ? Memory.getLong(address) : Memory.getInt(address);
    }

    private static void putWord(long address, int width, long value) {
        if (width == Long.BYTES) {
            Memory.putLong(address, value);
        } else {
            Memory.putInt(address, (int) value);
        }
    }
}
