package org.openucx.jucx;

/** Options that are set one by one, and can be used again. */
public abstract class UcxParams {
    /** Kept for compatibility with subclasses written for JUCX. Weft does not read it. */
    protected long fieldMask;

    /** Starts with nothing set. */
    public UcxParams() {}

    /** Resets every option. */
    public UcxParams clear() {
        fieldMask = 0;
        return this;
    }

    /** Throws a {@link UcxException} unless the arrays are equally long. */
    public static void checkArraySizes(long[] array1, long[] array2) {
        if (array1.length != array2.length) {
            throw new UcxException("the arrays must be equally long, but have " + array1.length + " and "
                    + array2.length + " elements");
        }
    }
}
