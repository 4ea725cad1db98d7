package dev.weft.collectives;

/** The type of the values that a {@link Reduction} combines. They are in the processor's byte order, and need no alignment. */
public enum DataType {
    /** Java's {@code byte}. */
    BYTE(1),
    /** Java's {@code short}. */
    SHORT(2),
    /** Java's {@code char}, an unsigned 16-bit integer. */
    CHAR(2),
    /** Java's {@code int}. */
    INT(4),
    /** Java's {@code long}. */
    LONG(8),
    /** IEEE 754's binary16, as {@link Float#floatToFloat16} gives it. Each step of a reduction rounds to it. */
    FLOAT16(2),
    /** The upper half of a {@code float}. Each step of a reduction rounds to the nearest, with ties to even. */
    BFLOAT16(2),
    /** Java's {@code float}. */
    FLOAT(4),
    /** Java's {@code double}. */
    DOUBLE(8);

    private final int byteSize;

    DataType(int byteSize) {
        this.byteSize = byteSize;
    }

    /** Returns the bytes of one value. */
    public int byteSize() {
        return byteSize;
    }
}
