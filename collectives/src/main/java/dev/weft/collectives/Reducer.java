package dev.weft.collectives;

import java.lang.foreign.MemorySegment;

/**
 * Combines segments a tile at a time, in arrays that stay in the first-level cache. The compiler of JDK 25 cannot vectorize a
 * loop over several segments, which might overlap, and copying a tile costs less than a scalar loop.
 */
final class Reducer {
    static final int TILE = 4096;

    // The accumulator's tile, and the operand's.
    final byte[][] bytes = new byte[2][TILE];
    final short[][] shorts = new short[2][TILE / Short.BYTES];
    final long[][] longs = new long[2][TILE / Long.BYTES];
    final float[][] floats = new float[2][TILE / Float.BYTES];
    final double[][] doubles = new double[2][TILE / Double.BYTES];

    /** The third is for a kernel's own use. */
    final int[][] ints = new int[3][TILE / Integer.BYTES];

    private final MemorySegment[][] tiles = new MemorySegment[DataType.values().length][3];

    Reducer() {
        for (int side = 0; side < 2; side++) {
            tiles[DataType.BYTE.ordinal()][side] = MemorySegment.ofArray(bytes[side]);
            tiles[DataType.SHORT.ordinal()][side] = MemorySegment.ofArray(shorts[side]);
            tiles[DataType.INT.ordinal()][side] = MemorySegment.ofArray(ints[side]);
            tiles[DataType.LONG.ordinal()][side] = MemorySegment.ofArray(longs[side]);
            tiles[DataType.FLOAT.ordinal()][side] = MemorySegment.ofArray(floats[side]);
            tiles[DataType.DOUBLE.ordinal()][side] = MemorySegment.ofArray(doubles[side]);
        }
        tiles[DataType.INT.ordinal()][2] = MemorySegment.ofArray(ints[2]);
    }

    MemorySegment tile(DataType type, int index) {
        return tiles[type.ordinal()][index];
    }

    /** Returns the most bytes of a tile, which holds only whole elements. */
    static int tileLength(Call call) {
        int element = call.elementSize();
        return (element & (element - 1)) == 0 ? TILE : TILE - TILE % element;
    }

    void load(Kernel kernel, MemorySegment source, long offset, int length) {
        MemorySegment.copy(source, offset, tile(kernel.tiles(), 0), 0, length);
    }

    void combine(Kernel kernel, MemorySegment source, long offset, int length) {
        MemorySegment.copy(source, offset, tile(kernel.tiles(), 1), 0, length);
        int size = kernel.tiles().byteSize();
        kernel.loop().accept(this, (length + size - 1) >> Integer.numberOfTrailingZeros(size));
    }

    void store(Kernel kernel, MemorySegment target, long offset, int length) {
        MemorySegment.copy(tile(kernel.tiles(), 0), 0, target, offset, length);
    }

    /**
     * Gives every NaN in the accumulator the same bits. It is for a result that several ranks compute, since which operand's NaN
     * survives depends on how a loop was compiled.
     */
    void unifyNans(Call call, int length) {
        DataType array = call.kernel().tiles();
        switch (call.type) {
            case FLOAT -> {
                float[] values = floats[0];
                for (int i = 0; i < length / Float.BYTES; i++) {
                    if (Float.isNaN(values[i])) {
                        values[i] = Float.NaN;
                    }
                }
            }
            case DOUBLE -> {
                double[] values = doubles[0];
                for (int i = 0; i < length / Double.BYTES; i++) {
                    if (Double.isNaN(values[i])) {
                        values[i] = Double.NaN;
                    }
                }
            }
            case FLOAT16 -> unifyShortNans(array, length, 0x7C00, 0x7E00);
            case BFLOAT16 -> unifyShortNans(array, length, 0x7F80, 0x7FC0);
            case BYTE, SHORT, CHAR, INT, LONG -> {}
        }
    }

    private void unifyShortNans(DataType array, int length, int infinity, int nan) {
        short[] values = shorts[1];
        MemorySegment.copy(tile(array, 0), 0, tile(DataType.SHORT, 1), 0, length);
        for (int i = 0; i < length / Short.BYTES; i++) {
            if ((values[i] & 0x7FFF) > infinity) {
                values[i] = (short) nan;
            }
        }
        MemorySegment.copy(tile(DataType.SHORT, 1), 0, tile(array, 0), 0, length);
    }
}
