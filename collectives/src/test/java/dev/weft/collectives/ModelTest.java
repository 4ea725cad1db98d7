package dev.weft.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.collectives.Call.Kind;
import dev.weft.collectives.Ranks.Layout;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Compares random operations with {@link Model}. {@code -Dweft.seed} draws others. */
class ModelTest {
    private static final long SEED = Long.getLong("weft.seed", 1);
    private static final boolean ALL = Boolean.getBoolean("weft.all");

    /** Each size is a group split from the largest, which costs much less than joining again. */
    @ParameterizedTest
    @CsvSource({
        "ONE_HOST, true",
        "ONE_HOST, false",
        "SEPARATE_HOSTS, true",
        "SEPARATE_HOSTS, false",
        "MIXED, true",
        "MIXED, false"
    })
    void everyOperationAgreesAtEverySize(Layout layout, boolean isLong) {
        int[] sizes = ALL ? IntStream.rangeClosed(1, 33).toArray() : new int[] {1, 2, 3, 4, 5, 7, 8, 11};
        Ranks.run(
                sizes[sizes.length - 1],
                layout,
                isLong ? Ranks.EAGERLY_LONG : Ranks.NEVER_LONG,
                Ranks.SETTINGS,
                world -> {
                    for (int size : sizes) {
                        // The order of the ranks varies too.
                        world.split(world.rank() < size ? 0 : -1, size % 2 == 0 ? -world.rank() : 0)
                                .ifPresent(group -> {
                                    try (group) {
                                        assertThat(group.size()).isEqualTo(size);
                                        if (layout != Layout.MIXED) {
                                            assertThat(group.sharesMemory())
                                                    .isEqualTo(layout == Layout.ONE_HOST && size > 1);
                                        }
                                        Random random = new Random(SEED * 100 + size + (isLong ? 50 : 0));
                                        for (int round = 0; round < (size <= 8 ? 6 : 1); round++) {
                                            int mostBytes =
                                                    layout == Layout.ONE_HOST && size <= 8 ? 12_000 * size : 150 * size;
                                            for (Kind kind : Kind.values()) {
                                                new Trial(group, kind, random.nextLong(), mostBytes).run();
                                            }
                                        }
                                    }
                                });
                    }
                });
    }

    @ParameterizedTest
    @CsvSource({
        "2, ONE_HOST, sm",
        "3, ONE_HOST, sm",
        "2, SEPARATE_HOSTS, tcp",
        "3, SEPARATE_HOSTS, tcp",
        "5, MIXED, sm",
        "3, ONE_HOST, tcp"
    })
    void longDataAgreesWithTheDefaultAlgorithms(int size, Layout layout, String transport) {
        Config settings = Ranks.SETTINGS.with("UCX_TLS", "self," + transport + ",tcp");
        Ranks.run(size, layout, Tuning.DEFAULT, settings, group -> {
            assertThat(group.sharesMemory()).isEqualTo(transport.equals("sm"));
            Random random = new Random(SEED + size);
            for (int mostBytes : new int[] {70_000, 2_500_000}) {
                for (Kind kind : Kind.values()) {
                    new Trial(group, kind, random.nextLong(), mostBytes).run();
                }
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void manyOperationsOfTwoGroupsRunAtOnceAndEndInAnyOrder(Layout layout) {
        Ranks.run(6, layout, Ranks.EAGERLY_LONG, Ranks.SETTINGS, world -> {
            Group half = world.split(world.rank() % 2, 0).orElseThrow();
            Random random = new Random(SEED);
            List<Runnable> endings = new ArrayList<>();
            for (int count = 0; count < 120; count++) {
                Trial trial = new Trial(
                        random.nextBoolean() ? world : half,
                        Kind.values()[count % Kind.values().length],
                        random.nextLong(),
                        2000);
                if (count % 50 == 49) {
                    trial.run();
                    continue;
                }
                GroupRequest request = trial.start();
                endings.add(() -> {
                    request.await();
                    trial.check();
                });
            }
            Collections.shuffle(endings, new Random(world.rank()));
            endings.forEach(Runnable::run);
        });
    }

    /** The values round differently in each order of adding, and the NaNs have different payloads. */
    @ParameterizedTest
    @CsvSource({
        "ONE_HOST, 100",
        "ONE_HOST, 50001",
        "SEPARATE_HOSTS, 100",
        "SEPARATE_HOSTS, 50001",
        "MIXED, 100",
        "MIXED, 50001"
    })
    void everyRankGetsTheSameBitsRunAfterRun(Layout layout, int count) {
        List<int[]> results = Collections.synchronizedList(new ArrayList<>());
        for (int run = 0; run < 2; run++) {
            Ranks.run(7, layout, group -> {
                Random random = new Random(group.rank());
                int[] bits = IntStream.range(0, count)
                        .map(_ -> Float.floatToIntBits((float) Math.scalb(random.nextGaussian(), random.nextInt(20))))
                        .toArray();
                bits[0] = count == 100 ? 0x7FC0_0001 + group.rank() : 0;
                group.allreduce(
                        MemorySegment.ofArray(bits), MemorySegment.ofArray(bits), DataType.FLOAT, Reduction.SUM);
                results.add(bits);
            });
        }
        assertThat(results).hasSize(14).allSatisfy(bits -> assertThat(bits).isEqualTo(results.getFirst()));
    }
}
