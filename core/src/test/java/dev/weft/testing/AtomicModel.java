package dev.weft.testing;

import dev.weft.Atomic;
import java.util.List;

/** A reference model of atomics on a 64-bit word. The 32-bit operations work on its low half. */
public final class AtomicModel {
    /** Every operation. */
    public static final List<Atomic> ATOMICS = List.of(
            Atomic.ADD_32,
            Atomic.AND_32,
            Atomic.OR_32,
            Atomic.XOR_32,
            Atomic.SWAP_32,
            Atomic.ADD_64,
            Atomic.AND_64,
            Atomic.OR_64,
            Atomic.XOR_64,
            Atomic.SWAP_64);

    private static final long LOW_HALF = 0xFFFF_FFFFL;

    private AtomicModel() {}

    /** Returns the word after the operation. */
    public static long apply(Atomic operation, long word, long operand) {
        long result = switch (operation.toString()) {
            case "ADD_32", "ADD_64" -> word + operand;
            case "AND_32", "AND_64" -> word & operand;
            case "OR_32", "OR_64" -> word | operand;
            case "XOR_32", "XOR_64" -> word ^ operand;
            case "SWAP_32", "SWAP_64" -> operand;
            default -> throw new AssertionError(operation);
        };
        return is32Bit(operation) ? (word & ~LOW_HALF) | (result & LOW_HALF) : result;
    }

    /** Returns the value that the operation fetches. */
    public static long fetched(Atomic operation, long word) {
        return is32Bit(operation) ? (int) word : word;
    }

    private static boolean is32Bit(Atomic operation) {
        return operation.toString().endsWith("32");
    }
}
