package dev.weft;

/**
 * An atomic operation with one operand, on a little-endian word. The 32-bit operations use the low half of the operand.
 * Immutable. Compare by identity; later releases may add operations.
 */
public final class Atomic {
    /** Adds the operand to a 32-bit word. */
    public static final Atomic ADD_32 = new Atomic("ADD_32");

    /** Takes the bitwise and of the operand and a 32-bit word. */
    public static final Atomic AND_32 = new Atomic("AND_32");

    /** Takes the bitwise or of the operand and a 32-bit word. */
    public static final Atomic OR_32 = new Atomic("OR_32");

    /** Takes the bitwise exclusive or of the operand and a 32-bit word. */
    public static final Atomic XOR_32 = new Atomic("XOR_32");

    /** Stores the operand in a 32-bit word. */
    public static final Atomic SWAP_32 = new Atomic("SWAP_32");

    /** Adds the operand to a 64-bit word. */
    public static final Atomic ADD_64 = new Atomic("ADD_64");

    /** Takes the bitwise and of the operand and a 64-bit word. */
    public static final Atomic AND_64 = new Atomic("AND_64");

    /** Takes the bitwise or of the operand and a 64-bit word. */
    public static final Atomic OR_64 = new Atomic("OR_64");

    /** Takes the bitwise exclusive or of the operand and a 64-bit word. */
    public static final Atomic XOR_64 = new Atomic("XOR_64");

    /** Stores the operand in a 64-bit word. */
    public static final Atomic SWAP_64 = new Atomic("SWAP_64");

    private final String name;

    private Atomic(String name) {
        this.name = name;
    }

    /** Returns the constant's name. */
    @Override
    public String toString() {
        return name;
    }
}
