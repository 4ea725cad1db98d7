package dev.weft.internal.protocol.rma;

import dev.weft.internal.wire.AtomicFrame;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The atomic operations. Direct and worker-served peers both use the processor's own, so they can be mixed. */
final class AtomicWords {
    private static final VarHandle INT =
            ValueLayout.JAVA_INT.withOrder(ByteOrder.LITTLE_ENDIAN).varHandle();
    private static final VarHandle LONG =
            ValueLayout.JAVA_LONG.withOrder(ByteOrder.LITTLE_ENDIAN).varHandle();

    private AtomicWords() {}

    /** Applies one of {@link AtomicFrame}'s operations to an aligned word, and returns its earlier value. */
    static long apply(MemorySegment memory, long offset, int operation, int width, long operand, long replacement) {
        if (operation > AtomicFrame.COMPARE_AND_SWAP) {
            return applyByComparing(memory, offset, operation, width, operand);
        }
        return width == Long.BYTES
                ? apply64(memory, offset, operation, operand, replacement)
                : apply32(memory, offset, operation, (int) operand, (int) replacement);
    }

    /** Returns what an operation that a processor or a device lacks would make of a word. */
    static long resultOf(int operation, int width, long word, long operand) {
        long value = width == Long.BYTES ? operand : (int) operand;
        return switch (operation) {
            case AtomicFrame.AND -> word & value;
            case AtomicFrame.OR -> word | value;
            case AtomicFrame.XOR -> word ^ value;
            case AtomicFrame.MIN -> Math.min(word, value);
            case AtomicFrame.MAX -> Math.max(word, value);
            case AtomicFrame.FLOAT_ADD ->
                width == Long.BYTES
                        ? Double.doubleToRawLongBits(Double.longBitsToDouble(word) + Double.longBitsToDouble(value))
                        : Float.floatToRawIntBits(Float.intBitsToFloat((int) word) + Float.intBitsToFloat((int) value));
            default -> value;
        };
    }

    private static long applyByComparing(MemorySegment memory, long offset, int operation, int width, long operand) {
        long guess =
                width == Long.BYTES ? (long) LONG.getVolatile(memory, offset) : (int) INT.getVolatile(memory, offset);
        while (true) {
            long found = apply(
                    memory,
                    offset,
                    AtomicFrame.COMPARE_AND_SWAP,
                    width,
                    guess,
                    resultOf(operation, width, guess, operand));
            if (found == guess) {
                return found;
            }
            guess = found;
        }
    }

    private static long apply64(MemorySegment memory, long offset, int operation, long operand, long replacement) {
        return switch (operation) {
            case AtomicFrame.ADD -> (long) LONG.getAndAdd(memory, offset, operand);
            case AtomicFrame.AND -> (long) LONG.getAndBitwiseAnd(memory, offset, operand);
            case AtomicFrame.OR -> (long) LONG.getAndBitwiseOr(memory, offset, operand);
            case AtomicFrame.XOR -> (long) LONG.getAndBitwiseXor(memory, offset, operand);
            case AtomicFrame.SWAP -> (long) LONG.getAndSet(memory, offset, operand);
            default -> (long) LONG.compareAndExchange(memory, offset, operand, replacement);
        };
    }

    private static int apply32(MemorySegment memory, long offset, int operation, int operand, int replacement) {
        return switch (operation) {
            case AtomicFrame.ADD -> (int) INT.getAndAdd(memory, offset, operand);
            case AtomicFrame.AND -> (int) INT.getAndBitwiseAnd(memory, offset, operand);
            case AtomicFrame.OR -> (int) INT.getAndBitwiseOr(memory, offset, operand);
            case AtomicFrame.XOR -> (int) INT.getAndBitwiseXor(memory, offset, operand);
            case AtomicFrame.SWAP -> (int) INT.getAndSet(memory, offset, operand);
            default -> (int) INT.compareAndExchange(memory, offset, operand, replacement);
        };
    }
}
