package dev.weft.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each loop on all kinds of bits, often enough for it to be compiled. */
class KernelsTest {
    @ParameterizedTest
    @EnumSource
    void everyLoopAgreesWithTheModel(DataType type) {
        Random random = new Random(1);
        Reducer reducer = new Reducer();
        for (Reduction reduction : Model.BUILT_IN.stream()
                .filter(each -> Model.applies(each, type))
                .toList()) {
            Kernel kernel = reduction.kernel(type);
            for (int round = 0; round < 3000; round++) {
                int length = (round % 2 == 0 ? Reducer.TILE / type.byteSize() : random.nextInt(70)) * type.byteSize();
                byte[] left = new byte[length];
                byte[] right = new byte[length];
                boolean checks = round % 500 < 10;
                if (checks) {
                    random.nextBytes(left);
                    random.nextBytes(right);
                }
                byte[] result = new byte[length];
                reducer.load(kernel, MemorySegment.ofArray(left), 0, length);
                reducer.combine(kernel, MemorySegment.ofArray(right), 0, length);
                reducer.store(kernel, MemorySegment.ofArray(result), 0, length);
                if (checks) {
                    assertThat(values(result, type))
                            .as("%s", reduction)
                            .isEqualTo(values(Model.combine(left, right, type, reduction), type));
                }
            }
        }
    }

    /** All NaNs count as one. */
    private static Object values(byte[] bytes, DataType type) {
        return Model.isFloating(type)
                ? IntStream.range(0, bytes.length / type.byteSize())
                        .mapToLong(index -> Double.doubleToLongBits(
                                Model.getFloating(Model.wrap(bytes), index * type.byteSize(), type)))
                        .toArray()
                : bytes;
    }
}
