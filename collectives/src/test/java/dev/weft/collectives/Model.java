package dev.weft.collectives;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;

/** Reductions one value at a time, written without the code under test. */
final class Model {
    static final List<Reduction> BUILT_IN = List.of(
            Reduction.SUM, Reduction.PRODUCT, Reduction.MIN, Reduction.MAX, Reduction.AND, Reduction.OR, Reduction.XOR);

    /** Composes the functions x -> ax + b, which is associative but not commutative. The third value is a plain sum. */
    static final Reduction COMPOSE = Reduction.ofInts((left, right, count) -> {
                for (int i = 0; i < count; i += 3) {
                    left[i + 1] = left[i + 1] * right[i] + right[i + 1];
                    left[i] *= right[i];
                    left[i + 2] += right[i + 2];
                }
            })
            .withElementsOf(3)
            .inRankOrder();

    private Model() {}

    static boolean isFloating(DataType type) {
        return List.of(DataType.FLOAT16, DataType.BFLOAT16, DataType.FLOAT, DataType.DOUBLE)
                .contains(type);
    }

    static boolean applies(Reduction reduction, DataType type) {
        return !isFloating(type) || BUILT_IN.indexOf(reduction) < 4;
    }

    /** Floating-point values are such that every order of combining them is exact. */
    static byte[] input(Random random, DataType type, Reduction reduction, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        for (int at = 0; at < length && isFloating(type); at += type.byteSize()) {
            putFloating(
                    wrap(bytes),
                    at,
                    type,
                    reduction == Reduction.PRODUCT ? 1 - 2 * random.nextInt(2) : random.nextInt(15) - 7);
        }
        return bytes;
    }

    static byte[] combine(byte[] left, byte[] right, DataType type, Reduction reduction) {
        ByteBuffer a = wrap(left);
        ByteBuffer b = wrap(right);
        byte[] bytes = new byte[left.length];
        ByteBuffer result = wrap(bytes);
        int which = BUILT_IN.indexOf(reduction);
        for (int at = 0; at < left.length; at += type.byteSize() * reduction.width) {
            if (reduction == COMPOSE) {
                result.putInt(at, a.getInt(at) * b.getInt(at));
                result.putInt(at + 4, a.getInt(at + 4) * b.getInt(at) + b.getInt(at + 4));
                result.putInt(at + 8, a.getInt(at + 8) + b.getInt(at + 8));
            } else if (isFloating(type)) {
                double x = getFloating(a, at, type);
                double y = getFloating(b, at, type);
                putFloating(result, at, type, new double[] {x + y, x * y, Math.min(x, y), Math.max(x, y)}[which]);
            } else {
                long x = getInteger(a, at, type);
                long y = getInteger(b, at, type);
                long value = new long[] {x + y, x * y, Math.min(x, y), Math.max(x, y), x & y, x | y, x ^ y}[which];
                switch (type.byteSize()) {
                    case 1 -> result.put(at, (byte) value);
                    case 2 -> result.putShort(at, (short) value);
                    case 4 -> result.putInt(at, (int) value);
                    default -> result.putLong(at, value);
                }
            }
        }
        return bytes;
    }

    static ByteBuffer wrap(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }

    private static long getInteger(ByteBuffer buffer, int at, DataType type) {
        return switch (type) {
            case BYTE -> buffer.get(at);
            case SHORT -> buffer.getShort(at);
            case CHAR -> buffer.getChar(at);
            case INT -> buffer.getInt(at);
            default -> buffer.getLong(at);
        };
    }

    static double getFloating(ByteBuffer buffer, int at, DataType type) {
        return switch (type) {
            case FLOAT16 -> Float.float16ToFloat(buffer.getShort(at));
            case BFLOAT16 -> Float.intBitsToFloat(buffer.getShort(at) << 16);
            case FLOAT -> buffer.getFloat(at);
            default -> buffer.getDouble(at);
        };
    }

    private static void putFloating(ByteBuffer buffer, int at, DataType type, double value) {
        switch (type) {
            case FLOAT16 -> buffer.putShort(at, Float.floatToFloat16((float) value));
            case BFLOAT16 -> {
                // It keeps eight significant bits.
                double unit = Math.scalb(1.0, Math.max(Math.getExponent(value), Float.MIN_EXPONENT) - 7);
                buffer.putShort(at, (short)
                        (Float.floatToIntBits((float) (Double.isFinite(value) ? Math.rint(value / unit) * unit : value))
                                >> 16));
            }
            case FLOAT -> buffer.putFloat(at, (float) value);
            default -> buffer.putDouble(at, value);
        }
    }
}
