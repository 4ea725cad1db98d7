package dev.weft.collectives;

import dev.weft.collectives.Kernels.Arithmetic;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How the ranks' values are combined, element by element. Immutable. The built-in ones do what Java's operators do. */
public final class Reduction {
    /** The sum. */
    public static final Reduction SUM = new Reduction(0, type -> Kernels.arithmetic(Arithmetic.SUM, type));
    /** The product. */
    public static final Reduction PRODUCT = new Reduction(1, type -> Kernels.arithmetic(Arithmetic.PRODUCT, type));
    /** The minimum, as {@link Math#min} has it. */
    public static final Reduction MIN = new Reduction(2, type -> Kernels.arithmetic(Arithmetic.MIN, type));
    /** The maximum, as {@link Math#max} has it. */
    public static final Reduction MAX = new Reduction(3, type -> Kernels.arithmetic(Arithmetic.MAX, type));
    /** Bitwise and, for the integer types. */
    public static final Reduction AND = new Reduction(4, type -> Kernels.bitwise(Kernels::and, type));
    /** Bitwise or, for the integer types. */
    public static final Reduction OR = new Reduction(5, type -> Kernels.bitwise(Kernels::or, type));
    /** Bitwise exclusive or, for the integer types. */
    public static final Reduction XOR = new Reduction(6, type -> Kernels.bitwise(Kernels::xor, type));

    private static final String[] NAMES = {
        "SUM", "PRODUCT", "MIN", "MAX", "AND", "OR", "XOR", "a custom reduction", "a custom reduction in rank order"
    };
    private static final int CUSTOM = 7;
    private static final int CUSTOM_IN_ORDER = 8;

    /**
     * A reduction of the user's own. It must be associative, and give the same result for the same input on every rank.
     *
     * @param <A> the array type
     */
    @FunctionalInterface
    public interface Combiner<A> {
        /** Sets each of the first {@code count} values of {@code left} to its combination with that of {@code right}. It must keep neither array. */
        void combine(A left, A right, int count);
    }

    final int id;

    /** How many values make one element. */
    final int width;

    private final @Nullable Kernel[] kernels;

    private Reduction(int id, Function<DataType, @Nullable Kernel> kernelOf) {
        this(id, 1, Arrays.stream(DataType.values()).map(kernelOf).toArray(Kernel[]::new));
    }

    private Reduction(int id, int width, @Nullable Kernel[] kernels) {
        this.id = id;
        this.width = width;
        this.kernels = kernels;
    }

    /** Makes a commutative reduction of {@link DataType#BYTE}. */
    public static Reduction ofBytes(Combiner<byte[]> combiner) {
        return custom(DataType.BYTE, Kernel.ofBytes(Objects.requireNonNull(combiner)));
    }

    /** Makes a commutative reduction of any of the 16-bit types. */
    public static Reduction ofShorts(Combiner<short[]> combiner) {
        Kernel kernel = Kernel.ofShorts(Objects.requireNonNull(combiner));
        return new Reduction(CUSTOM, type -> type.byteSize() == Short.BYTES ? kernel : null);
    }

    /** Makes a commutative reduction of {@link DataType#INT}. */
    public static Reduction ofInts(Combiner<int[]> combiner) {
        return custom(DataType.INT, Kernel.ofInts(Objects.requireNonNull(combiner)));
    }

    /** Makes a commutative reduction of {@link DataType#LONG}. */
    public static Reduction ofLongs(Combiner<long[]> combiner) {
        return custom(DataType.LONG, Kernel.ofLongs(Objects.requireNonNull(combiner)));
    }

    /** Makes a commutative reduction of {@link DataType#FLOAT}. */
    public static Reduction ofFloats(Combiner<float[]> combiner) {
        return custom(DataType.FLOAT, Kernel.ofFloats(Objects.requireNonNull(combiner)));
    }

    /** Makes a commutative reduction of {@link DataType#DOUBLE}. */
    public static Reduction ofDoubles(Combiner<double[]> combiner) {
        return custom(DataType.DOUBLE, Kernel.ofDoubles(Objects.requireNonNull(combiner)));
    }

    private static Reduction custom(DataType only, Kernel kernel) {
        return new Reduction(CUSTOM, type -> type == only ? kernel : null);
    }

    /** Returns this custom reduction for a combiner that is not commutative: the left operand always comes from the lower ranks. */
    public Reduction inRankOrder() {
        requireCustom();
        return new Reduction(CUSTOM_IN_ORDER, width, kernels);
    }

    /**
     * Returns this custom reduction for elements of several values, such as a minimum and its place. The combiner then gets only whole elements.
     *
     * @param values from 1 to 512
     */
    public Reduction withElementsOf(int values) {
        requireCustom();
        if (values < 1 || values > Reducer.TILE / Long.BYTES) {
            throw new IllegalArgumentException(
                    "an element has 1 to " + Reducer.TILE / Long.BYTES + " values, not " + values);
        }
        return new Reduction(id, values, kernels);
    }

    private void requireCustom() {
        if (!isCustom()) {
            throw new IllegalStateException(this + " is not a custom reduction");
        }
    }

    boolean isCustom() {
        return id >= CUSTOM;
    }

    boolean isCommutative() {
        return id != CUSTOM_IN_ORDER;
    }

    Kernel kernel(DataType type) {
        Kernel kernel = kernels[type.ordinal()];
        if (kernel == null) {
            throw new IllegalArgumentException(this + " does not apply to " + type);
        }
        return kernel;
    }

    static String nameOf(int id) {
        return NAMES[Math.min(id, NAMES.length - 1)];
    }

    @Override
    public String toString() {
        return nameOf(id);
    }
}
