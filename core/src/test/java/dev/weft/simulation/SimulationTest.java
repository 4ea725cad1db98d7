package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.config.CapturedLog;
import dev.weft.testing.Swallowed;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("weft.seed", 0);
    private static final long SEEDS = Long.getLong("weft.seeds", 4000);

    private final MemorySegment slab = Arena.ofAuto().allocate(8 << 20, Long.BYTES);

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void everySeedKeepsEveryPromise() {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            run(seed, new Stage(seed, slab));
        }
    }

    @Test
    void aSeedTellsTheSameStoryEachTime() {
        for (long seed = 0; seed < 50; seed++) {
            assertThat(run(seed, new Stage(seed, slab)).story())
                    .isEqualTo(run(seed, new Stage(seed, slab)).story());
        }
    }

    @Test
    void everyKindOfFrameCanBeLost_B10_R7() {
        BitSet lost = new BitSet();
        for (long seed = 0; seed < 300; seed++) {
            for (int frameId : run(seed, new Stage(seed, slab)).world.sentFrameIds().stream()
                    .filter(id -> !lost.get(id))
                    .toArray()) {
                Stage doomed = new Stage(seed, slab);
                doomed.world.loseFirst(frameId);
                assertThat(run(seed, doomed).world.lostFrameIds().get(frameId)).isTrue();
                lost.set(frameId);
            }
        }
        assertThat(lost.cardinality()).as("kinds of frame: %s", lost).isGreaterThanOrEqualTo(20);
    }

    private static Stage run(long seed, Stage stage) {
        try (CapturedLog log = new CapturedLog()) {
            try {
                new Simulation(stage).run();
            } finally {
                Swallowed.assertNone(log);
            }
            return stage;
        } catch (RuntimeException | AssertionError failure) {
            throw new AssertionError(
                    "%s%nReplay with -Dweft.seed=%d -Dweft.seeds=1%n%s%n%s"
                            .formatted(failure, seed, stage.conditions, stage.story()),
                    failure);
        }
    }
}
