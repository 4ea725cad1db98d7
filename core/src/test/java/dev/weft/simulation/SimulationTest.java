package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.wire.FrameId;
import dev.weft.testing.memory.SwallowedExceptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("weft.seed", 0);
    private static final long SEEDS = Long.getLong("weft.seeds", 4000);
    /** A handshake takes as long as several unsecured runs. */
    private static final long SEEDS_PER_SECURED = Long.getLong("weft.seedsPerSecured", 16);

    private static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());

    private final ThreadLocal<MemorySegment> slabs =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(32 << 20, Long.BYTES));
    private final SwallowedExceptions swallowed = new SwallowedExceptions();

    @AfterEach
    void stopListening() {
        swallowed.close();
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void everySeedKeepsEveryPromise() {
        AtomicLong next = new AtomicLong(FIRST_SEED);
        long end = FIRST_SEED + SEEDS;
        IntStream.range(0, THREADS).parallel().forEach(_ -> {
            try {
                for (long seed; (seed = next.getAndIncrement()) < end; ) {
                    run(seed, scenario(seed));
                }
            } finally {
                next.set(end);
            }
        });
    }

    @Test
    void aSeedGivesTheSameTraceEachTime() {
        for (long seed = 0; seed < 50; seed++) {
            assertThat(run(seed, scenario(seed)).trace())
                    .isEqualTo(run(seed, scenario(seed)).trace());
            assertThat(run(seed, secured(seed)).trace())
                    .isEqualTo(run(seed, secured(seed)).trace());
        }
    }

    @Test
    void everyKindOfFrameCanBeLost_B10_R7() {
        BitSet lost = new BitSet();
        for (long seed = 0; seed < 300; seed++) {
            for (int frameId : run(seed, scenario(seed)).world.losses.sentFrameIds().stream()
                    .filter(id -> !lost.get(id))
                    .toArray()) {
                Scenario lossy = scenario(seed);
                lossy.world.losses.loseFirst(frameId);
                assertThat(run(seed, lossy).world.losses.lostFrameIds().get(frameId))
                        .isTrue();
                lost.set(frameId);
            }
        }
        assertThat(lost.cardinality()).as("kinds of frame: %s", lost).isGreaterThanOrEqualTo(35);
    }

    /** So a lane is lost during a resume, a flush and a close, among others. The runs check that nobody notices. */
    @Test
    void everyKindOfFrameIsLostOnALaneThatCanBeSpared() {
        BitSet missing = new BitSet();
        missing.set(FrameId.GROUP_JOIN, FrameId.GROUP_END + 1);
        IntStream.of(
                        FrameId.CLOSE,
                        FrameId.CREDIT,
                        FrameId.ANNOUNCE,
                        FrameId.READY,
                        FrameId.DATA,
                        FrameId.PUT,
                        FrameId.GET,
                        FrameId.ATOMIC,
                        FrameId.STREAM)
                .forEach(missing::set);
        for (long seed = 0; seed < 20_000 && !missing.isEmpty(); seed++) {
            Scenario scenario = scenario(seed);
            if ((scenario.stripes || scenario.resumes) && !run(seed, scenario).hasInjectedFault()) {
                missing.andNot(scenario.world.losses.lostFrameIds());
            }
        }
        assertThat(missing.stream()).isEmpty();
    }

    @Test
    void aHandshakeCanBeInterruptedInEveryWayInEveryState() {
        List<Interruption> missing = Interruption.all();
        for (long seed = 0; seed < 20_000 && !missing.isEmpty(); seed++) {
            Scenario scenario = secured(seed);
            if (missing.contains(scenario.interruption) && run(seed, scenario).wasInterrupted) {
                missing.remove(scenario.interruption);
            }
        }
        assertThat(missing).isEmpty();
    }

    private Scenario scenario(long seed) {
        return new Scenario(seed, (seed + 1) % SEEDS_PER_SECURED == 0, slabs.get());
    }

    private Scenario secured(long seed) {
        return new Scenario(seed, true, slabs.get());
    }

    private Scenario run(long seed, Scenario scenario) {
        try {
            try {
                new Simulation(scenario).run();
            } finally {
                swallowed.assertNone();
            }
            return scenario;
        } catch (RuntimeException | AssertionError failure) {
            throw new AssertionError(
                    "%s%nReplay with -Dweft.seed=%d -Dweft.seeds=1%s%n%s%n%s"
                            .formatted(
                                    failure,
                                    seed,
                                    scenario.isSecured ? " -Dweft.seedsPerSecured=1" : "",
                                    scenario.conditions,
                                    scenario.trace()),
                    failure);
        }
    }
}
