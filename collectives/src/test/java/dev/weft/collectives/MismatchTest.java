package dev.weft.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.weft.collectives.Call.Kind;
import dev.weft.collectives.GroupException.Reason;
import dev.weft.collectives.Ranks.Layout;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** In each case the last rank differs from the others, and every rank gets the error by its next barrier. */
class MismatchTest {
    private static MemorySegment bytes(int length) {
        return MemorySegment.ofArray(new byte[length]);
    }

    private static Arguments of(String text, BiConsumer<Group, Boolean> call) {
        return Arguments.of(text, call);
    }

    static Stream<Arguments> calls() {
        return Stream.of(
                of("called barrier", (group, odd) -> {
                    if (odd) {
                        group.barrier();
                    } else {
                        group.allreduce(new int[1], Reduction.SUM);
                    }
                }),
                of(
                        "allreduce of 400000 bytes",
                        (group, odd) -> group.allreduce(new int[odd ? 100_000 : 1], Reduction.SUM)),
                of("allreduce of 4 bytes", (group, odd) -> group.allreduce(new int[odd ? 0 : 1], Reduction.SUM)),
                of("by MAX of INT", (group, odd) -> group.allreduce(new int[1], odd ? Reduction.MAX : Reduction.SUM)),
                of(
                        "by SUM of FLOAT",
                        (group, odd) -> group.allreduce(
                                bytes(4), bytes(4), odd ? DataType.FLOAT : DataType.INT, Reduction.SUM)),
                of("broadcast of 8 bytes", (group, odd) -> group.broadcast(bytes(odd ? 8 : 16), 0)),
                of("different operations", (group, odd) -> group.broadcast(bytes(8), odd ? 2 : 0)),
                of(
                        "different lengths by rank",
                        (group, odd) -> group.allgather(
                                bytes(odd ? 3 : group.rank() + 1),
                                bytes(6),
                                odd ? new long[] {2, 1, 3} : new long[] {1, 2, 3})),
                of(
                        "rank 2 sent 2 bytes, but rank 0 expected 1",
                        (group, odd) -> group.allToAll(
                                bytes(odd ? 4 : 3), new long[] {odd ? 2 : 1, 1, 1}, bytes(3), new long[] {1, 1, 1})));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("calls")
    void everyRankIsToldWhatDiffers(String text, BiConsumer<Group, Boolean> call) {
        for (Layout layout : List.of(Layout.ONE_HOST, Layout.SEPARATE_HOSTS)) {
            Ranks.run(3, layout, group -> {
                GroupException failure = catchThrowableOfType(GroupException.class, () -> {
                    call.accept(group, group.rank() == 2);
                    group.barrier();
                });
                assertThat(failure.reason()).isEqualTo(Reason.MISMATCH);
                // Ranks that have gone on to the barrier may be the first to notice.
                assertThat(failure.getMessage())
                        .startsWith("ranks called different operations or lengths")
                        .containsAnyOf(text, "a call before barrier");
            });
        }
    }

    @Test
    void aRootThatIsFarAheadStillEndsTheWait() {
        Ranks.run(2, Layout.SEPARATE_HOSTS, group -> {
            GroupException failure = catchThrowableOfType(GroupException.class, () -> {
                for (int count = 0; count < 500; count++) {
                    group.broadcast(bytes(8 + group.rank()), 0);
                }
                group.receive(bytes(0), 1, 0);
            });
            assertThat(failure.reason()).isEqualTo(Reason.MISMATCH);
        });
    }

    @Test
    void aProgramThatOnlyTestsItsRequestIsToldToo() {
        Ranks.run(
                2,
                Layout.ONE_HOST,
                group -> assertThatThrownBy(() -> {
                            GroupRequest request =
                                    group.startAllgather(bytes(1 + group.rank()), bytes(2 + 2 * group.rank()));
                            while (!request.test()) {
                                Thread.onSpinWait();
                            }
                        })
                        .hasMessageContaining(
                                "rank 0 called allgather of 2 bytes, but rank 1 called allgather of 4 bytes"));
    }

    @Test
    void badArgumentsAreRefusedAndTheGroupGoesOn() {
        Ranks.run(2, Layout.ONE_HOST, group -> {
            MemorySegment buffer = bytes(16);
            assertThatThrownBy(() -> group.broadcast(buffer, 2)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> group.allreduce(new float[1], Reduction.XOR))
                    .hasMessage("XOR does not apply to FLOAT");
            assertThatThrownBy(() -> group.allreduce(bytes(6), bytes(6), DataType.INT, Reduction.SUM))
                    .hasMessageContaining("whole number of elements");
            assertThatThrownBy(() -> group.allgather(bytes(8), bytes(8)))
                    .hasMessage("the receive buffer of allgather has 8 bytes, not 16");
            assertThatThrownBy(() -> group.startAllgather(buffer.asSlice(4, 8), buffer))
                    .hasMessageContaining("not in place");
            assertThatThrownBy(() -> group.allToAll(buffer, bytes(16).asReadOnly()))
                    .hasMessageContaining("read-only");
            assertThatThrownBy(() -> group.gather(buffer, buffer, new long[] {16}, 0))
                    .hasMessage("there are 1 lengths for 2 ranks");
            assertThatThrownBy(() -> group.scatter(buffer, buffer, new long[] {17, -1}, 0))
                    .hasMessage("the length of rank 1 is -1");
            assertThatThrownBy(() -> group.send(buffer, 0, Group.MAX_TAG + 1))
                    .isInstanceOf(IllegalArgumentException.class);
            new Trial(group, Kind.ALLREDUCE, 1, 100).run();
        });
    }
}
