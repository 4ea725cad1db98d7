package dev.weft.testing;

import dev.weft.Atomic;
import java.util.List;

/** What atomics should do to a 64-bit word. Those of 32 bits work on its low half. */
public final class Words {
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

    private Words() {}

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
        return isNarrow(operation) ? (word & ~LOW_HALF) | (result & LOW_HALF) : result;
    }

    /** Returns the value that the operation fetches. */
    public static long fetched(Atomic operation, long word) {
        return isNarrow(operation) ? (int) word : word;
    }

    private static boolean isNarrow(Atomic operation) {
        return operation.toString().endsWith("32");
    }
}
