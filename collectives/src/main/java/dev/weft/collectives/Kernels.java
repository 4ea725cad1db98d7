package dev.weft.collectives;

import dev.weft.collectives.Reduction.Combiner;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The built-in reductions' loops. Each is written out, in a form that the JVM's compiler turns into vector instructions. That
 * of JDK 25 has none for the minimum of small integers or for widening, so those loops work on the parts of {@code int}s.
 */
final class Kernels {
    private static final int UPPER_HALF = 0xFFFF_0000;

    enum Arithmetic {
        SUM,
        PRODUCT,
        MIN,
        MAX
    }

    private Kernels() {}

    static Kernel arithmetic(Arithmetic operation, DataType type) {
        boolean compares = operation == Arithmetic.MIN || operation == Arithmetic.MAX;
        // Flipping all bits reverses the order, and flipping the sign bit makes it unsigned.
        int flip = (operation == Arithmetic.MAX ? -1 : 0) ^ (type == DataType.CHAR ? 0x8000_8000 : 0);
        return switch (type) {
            case BYTE ->
                compares
                        ? Kernel.ofInts((a, b, count) -> {
                            for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
                                minimumOfPart(a, b, count, 0xFF00_0000, shift, flip);
                            }
                        })
                        : Kernel.ofBytes(operation == Arithmetic.SUM ? Kernels::addBytes : Kernels::multiplyBytes);
            case SHORT, CHAR ->
                compares
                        ? Kernel.ofInts((a, b, count) -> {
                            minimumOfPart(a, b, count, UPPER_HALF, 0, flip);
                            minimumOfPart(a, b, count, UPPER_HALF, Short.SIZE, flip);
                        })
                        : Kernel.ofShorts(operation == Arithmetic.SUM ? Kernels::addShorts : Kernels::multiplyShorts);
            case INT -> Kernel.ofInts(onInts(operation));
            case LONG -> Kernel.ofLongs(onLongs(operation));
            case FLOAT16 -> Kernel.ofShorts(onFloat16s(operation));
            case BFLOAT16 -> onBfloat16s(onFloats(operation));
            case FLOAT -> Kernel.ofFloats(onFloats(operation));
            case DOUBLE -> Kernel.ofDoubles(onDoubles(operation));
        };
    }

    static @Nullable Kernel bitwise(Combiner<int[]> loop, DataType type) {
        return switch (type) {
            case BYTE, SHORT, CHAR, INT, LONG -> Kernel.ofInts(loop);
            case FLOAT16, BFLOAT16, FLOAT, DOUBLE -> null;
        };
    }

    static void and(int[] a, int[] b, int count) {
        for (int i = 0; i < count; i++) {
            a[i] &= b[i];
        }
    }

    static void or(int[] a, int[] b, int count) {
        for (int i = 0; i < count; i++) {
            a[i] |= b[i];
        }
    }

    static void xor(int[] a, int[] b, int count) {
        for (int i = 0; i < count; i++) {
            a[i] ^= b[i];
        }
    }

    private static void addBytes(byte[] a, byte[] b, int count) {
        for (int i = 0; i < count; i++) {
            a[i] = (byte) (a[i] + b[i]);
        }
    }

    private static void multiplyBytes(byte[] a, byte[] b, int count) {
        for (int i = 0; i < count; i++) {
            a[i] = (byte) (a[i] * b[i]);
        }
    }

    private static void addShorts(short[] a, short[] b, int count) {
        for (int i = 0; i < count; i++) {
            a[i] = (short) (a[i] + b[i]);
        }
    }

    private static void multiplyShorts(short[] a, short[] b, int count) {
        for (int i = 0; i < count; i++) {
            a[i] = (short) (a[i] * b[i]);
        }
    }

    /** Takes the minimum of the part of each word that this shift moves under the mask. */
    private static void minimumOfPart(int[] a, int[] b, int count, int mask, int shift, int flip) {
        int others = ~(mask >>> shift);
        for (int i = 0; i < count; i++) {
            int least = Math.min((a[i] << shift) ^ flip, (b[i] << shift) ^ flip) ^ flip;
            a[i] = (a[i] & others) | ((least & mask) >>> shift);
        }
    }

    private static Combiner<int[]> onInts(Arithmetic operation) {
        return switch (operation) {
            case SUM ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] += b[i];
                    }
                };
            case PRODUCT ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] *= b[i];
                    }
                };
            case MIN ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Math.min(a[i], b[i]);
                    }
                };
            case MAX ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Math.max(a[i], b[i]);
                    }
                };
        };
    }

    private static Combiner<long[]> onLongs(Arithmetic operation) {
        return switch (operation) {
            case SUM ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] += b[i];
                    }
                };
            case PRODUCT ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] *= b[i];
                    }
                };
            case MIN ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Math.min(a[i], b[i]);
                    }
                };
            case MAX ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Math.max(a[i], b[i]);
                    }
                };
        };
    }

    private static Combiner<float[]> onFloats(Arithmetic operation) {
        return switch (operation) {
            case SUM ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] += b[i];
                    }
                };
            case PRODUCT ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] *= b[i];
                    }
                };
            case MIN ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Math.min(a[i], b[i]);
                    }
                };
            case MAX ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Math.max(a[i], b[i]);
                    }
                };
        };
    }

    private static Combiner<double[]> onDoubles(Arithmetic operation) {
        return switch (operation) {
            case SUM ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] += b[i];
                    }
                };
            case PRODUCT ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] *= b[i];
                    }
                };
            case MIN ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Math.min(a[i], b[i]);
                    }
                };
            case MAX ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Math.max(a[i], b[i]);
                    }
                };
        };
    }

    private static Combiner<short[]> onFloat16s(Arithmetic operation) {
        return switch (operation) {
            case SUM ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Float.floatToFloat16(Float.float16ToFloat(a[i]) + Float.float16ToFloat(b[i]));
                    }
                };
            case PRODUCT ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Float.floatToFloat16(Float.float16ToFloat(a[i]) * Float.float16ToFloat(b[i]));
                    }
                };
            case MIN ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Float.floatToFloat16(Math.min(Float.float16ToFloat(a[i]), Float.float16ToFloat(b[i])));
                    }
                };
            case MAX ->
                (a, b, count) -> {
                    for (int i = 0; i < count; i++) {
                        a[i] = Float.floatToFloat16(Math.max(Float.float16ToFloat(a[i]), Float.float16ToFloat(b[i])));
                    }
                };
        };
    }

    private static Kernel onBfloat16s(Combiner<float[]> loop) {
        return new Kernel(DataType.INT, (reducer, count) -> {
            MemorySegment spare = reducer.tile(DataType.INT, 2);
            long bytes = (long) count * Integer.BYTES;
            for (int shift = 0; shift < Integer.SIZE; shift += Short.SIZE) {
                for (int side = 0; side < 2; side++) {
                    widen(reducer.ints[side], reducer.ints[2], count, shift);
                    MemorySegment.copy(spare, 0, reducer.tile(DataType.FLOAT, side), 0, bytes);
                }
                loop.combine(reducer.floats[0], reducer.floats[1], count);
                MemorySegment.copy(reducer.tile(DataType.FLOAT, 0), 0, spare, 0, bytes);
                narrow(reducer.ints[2], reducer.ints[0], count, shift);
            }
        });
    }

    private static void widen(int[] pairs, int[] floatBits, int count, int shift) {
        for (int i = 0; i < count; i++) {
            floatBits[i] = (pairs[i] << shift) & UPPER_HALF;
        }
    }

    /** A NaN that comes from such operands has nothing in its lower half, so rounding leaves it a NaN. */
    private static void narrow(int[] floatBits, int[] pairs, int count, int shift) {
        int other = ~(UPPER_HALF >>> shift);
        for (int i = 0; i < count; i++) {
            int rounded = floatBits[i] + 0x7FFF + ((floatBits[i] >>> Short.SIZE) & 1);
            pairs[i] = (pairs[i] & other) | ((rounded & UPPER_HALF) >>> shift);
        }
    }
}
