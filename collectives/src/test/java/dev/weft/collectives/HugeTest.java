package dev.weft.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.collectives.Ranks.Layout;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("extended")
class HugeTest {
    private static final long COUNT = (1L << 28) + 3;

    @ParameterizedTest
    @EnumSource(names = {"ONE_HOST", "SEPARATE_HOSTS"})
    void vectorsMayBeLongerThanTwoGibibytes(Layout layout) {
        Ranks.run(2, layout, group -> {
            try (Arena arena = Arena.ofShared()) {
                MemorySegment vector = arena.allocate(ValueLayout.JAVA_LONG, COUNT);
                for (long index = 0; index < COUNT; index++) {
                    vector.setAtIndex(ValueLayout.JAVA_LONG, index, index + group.rank());
                }
                group.allreduce(vector, vector, DataType.LONG, Reduction.SUM);
                assertSums(vector);

                long[] lengths = {vector.byteSize() - 8, 8};
                MemorySegment own = vector.asSlice(group.rank() * lengths[0], lengths[group.rank()]);
                vector.asSlice((1 - group.rank()) * lengths[0], lengths[1 - group.rank()])
                        .fill((byte) 0);
                group.allgather(own, vector, lengths);
                assertSums(vector);

                if (group.rank() == 0) {
                    vector.fill((byte) 0);
                }
                group.broadcast(vector, 1);
                assertSums(vector);
            }
        });
    }

    private static void assertSums(MemorySegment vector) {
        long index = 0;
        while (index < COUNT && vector.getAtIndex(ValueLayout.JAVA_LONG, index) == 2 * index + 1) {
            index++;
        }
        assertThat(index).as("the first wrong element").isEqualTo(COUNT);
    }
}
