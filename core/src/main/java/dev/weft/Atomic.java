package dev.weft;

/**
 * An atomic operation with one operand, on a little-endian word. The 32-bit operations use the low half of the operand.
 * A minimum, a maximum or a floating-point sum fails with {@link Status#UNSUPPORTED} if a worker of native UCX or release 1 would
 * have to serve it. Immutable. Compare by identity; later releases may add operations.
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

    /** Takes the lesser of the operand and a signed 32-bit word. */
    public static final Atomic MIN_32 = new Atomic("MIN_32");

    /** Takes the greater of the operand and a signed 32-bit word. */
    public static final Atomic MAX_32 = new Atomic("MAX_32");

    /** Adds to a {@code float}. The operand and the fetched value are bits, as {@link Float#floatToRawIntBits} gives them. */
    public static final Atomic FLOAT_ADD_32 = new Atomic("FLOAT_ADD_32");

    /** Takes the lesser of the operand and a signed 64-bit word. */
    public static final Atomic MIN_64 = new Atomic("MIN_64");

    /** Takes the greater of the operand and a signed 64-bit word. */
    public static final Atomic MAX_64 = new Atomic("MAX_64");

    /** Adds to a {@code double}. The operand and the fetched value are bits, as {@link Double#doubleToRawLongBits} gives them. */
    public static final Atomic FLOAT_ADD_64 = new Atomic("FLOAT_ADD_64");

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
