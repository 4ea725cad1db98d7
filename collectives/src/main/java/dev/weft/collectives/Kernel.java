package dev.weft.collectives;

import dev.weft.collectives.Reduction.Combiner;
import java.util.function.ObjIntConsumer;

/**
 * A reduction's loop over a {@link Reducer}'s tiles.
 *
 * @param tiles the type of the arrays that it works on, which may hold several of the user's values in each of theirs
 * @param loop takes the number of array elements
 */
record Kernel(DataType tiles, ObjIntConsumer<Reducer> loop) {
    static Kernel ofBytes(Combiner<byte[]> loop) {
        return new Kernel(DataType.BYTE, (reducer, count) -> loop.combine(reducer.bytes[0], reducer.bytes[1], count));
    }

    static Kernel ofShorts(Combiner<short[]> loop) {
        return new Kernel(
                DataType.SHORT, (reducer, count) -> loop.combine(reducer.shorts[0], reducer.shorts[1], count));
    }

    static Kernel ofInts(Combiner<int[]> loop) {
        return new Kernel(DataType.INT, (reducer, count) -> loop.combine(reducer.ints[0], reducer.ints[1], count));
    }

    static Kernel ofLongs(Combiner<long[]> loop) {
        return new Kernel(DataType.LONG, (reducer, count) -> loop.combine(reducer.longs[0], reducer.longs[1], count));
    }

    static Kernel ofFloats(Combiner<float[]> loop) {
        return new Kernel(
                DataType.FLOAT, (reducer, count) -> loop.combine(reducer.floats[0], reducer.floats[1], count));
    }

    static Kernel ofDoubles(Combiner<double[]> loop) {
        return new Kernel(
                DataType.DOUBLE, (reducer, count) -> loop.combine(reducer.doubles[0], reducer.doubles[1], count));
    }
}
