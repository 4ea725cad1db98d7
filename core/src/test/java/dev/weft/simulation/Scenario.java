package dev.weft.simulation;

import dev.weft.Config;
import dev.weft.testing.Payloads;
import dev.weft.testing.memory.Conditions;
import dev.weft.testing.memory.WatchedHandshake;
import dev.weft.testing.memory.World;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** What all parts of one run share: its randomness, its world, its buffers and its trace. */
final class Scenario {
    /** A crowd takes many times as long as the other script. */
    private static final int SEEDS_PER_CROWD = 8;

    private static final int SEEDS_PER_GROUPED = Integer.getInteger("weft.seedsPerGrouped", 5);

    private static final List<Interruption> INTERRUPTIONS = Interruption.all();

    final SplittableRandom random;
    final Conditions conditions;
    final World world;
    final boolean isCrowded;
    final boolean isSecured;

    /** Whether sessions look for further links, and whether they survive losing their last. */
    final boolean stripes;

    final boolean resumes;
    /** What is planned for the first connection, or null. */
    final Interruption interruption;

    boolean wasInterrupted;

    /**
     * Whether some buffers lie in regions that Weft has allocated. Few runs have them, since each takes system calls.
     */
    final boolean usesRegions;

    /** Whether the workers have come to rest, and the script has called none since. */
    boolean isAtRest;

    /** Whether a region was closed under an operation, which may break its connection or use up its message. */
    boolean hasLostBuffer;

    /** What happened, for the report of a failure. */
    private final List<Object[]> trace = new ArrayList<>();

    private final SegmentAllocator memory;
    private final int longestLength;
    private AssertionError failure;

    /** Makes a scenario whose native buffers are cut from a slab, since allocating each would take most of the time. */
    Scenario(long seed, boolean isSecured, MemorySegment slab) {
        this.isSecured = isSecured;
        random = new SplittableRandom(seed);
        isCrowded = SEEDS_PER_GROUPED > 1 && oneIn(SEEDS_PER_CROWD) && (!isSecured || oneIn(4));
        interruption = isSecured && !isCrowded && oneIn(2) ? pickInterruption() : null;
        boolean grouped = !isCrowded && interruption == null && oneIn(SEEDS_PER_GROUPED);
        stripes = grouped && !oneIn(3);
        resumes = grouped && (!stripes || oneIn(2));
        usesRegions = oneIn(5);
        conditions = pickConditions();
        world = World.virtual(random.nextLong(), conditions);
        if (stripes) {
            world.allowStriping();
        }
        if (resumes) {
            world.expectResuming();
        }
        if (grouped) {
            world.losses.limitTo(1 << random.nextInt(6));
        }
        if (grouped && conditions.connectFailureChance() == 0 && !oneIn(4)) {
            world.losses.keepSurvivable();
        }
        memory = SegmentAllocator.slicingAllocator(slab);
        longestLength = Math.min(24_000, 12 * conditions.shape().fragmentLength());
    }

    /** Throttling takes dozens of handshakes, so it is rare. */
    private Interruption pickInterruption() {
        Interruption first = pick(INTERRUPTIONS);
        return first.state() != WatchedHandshake.State.THROTTLED || oneIn(3) ? first : pick(INTERRUPTIONS);
    }

    private Conditions pickConditions() {
        Conditions faultless = Conditions.random(random);
        if (stripes || resumes) {
            return forGroups(faultless);
        }
        if (usesRegions ? !oneIn(4) : oneIn(8)) {
            faultless = faultless.withMedium(Conditions.Medium.SHARED_MEMORY);
        }
        if (interruption != null && interruption.state() == WatchedHandshake.State.THROTTLED) {
            return faultless.withMedium(Conditions.Medium.TCP);
        }
        if (interruption != null && !interruption.onSocket() && faultless.medium() == Conditions.Medium.TCP) {
            faultless = faultless.withMedium(Conditions.Medium.RING);
        }
        if (isCrowded) {
            // Floods must fill a budget in few frames.
            return faultless.withShape(
                    Conditions.Shape.random(random, 2048 << random.nextInt(3), 4096L << random.nextInt(4)));
        }
        return oneIn(3) ? faultless.withFailures(random.nextInt(2) * 0.3, random.nextInt(3) * 0.005) : faultless;
    }

    /** Striping begins only after many times the rendezvous threshold. A ring stands in for RDMA. */
    private Conditions forGroups(Conditions faultless) {
        Conditions shaped = stripes
                ? faultless.withShape(
                        Conditions.Shape.random(random, 64 << random.nextInt(5), 128L << random.nextInt(2)))
                : faultless;
        return shaped.withFailures(oneIn(8) ? 0.3 : 0, pick(List.of(0.002, 0.01, 0.03, 0.1)));
    }

    /** Gives groups of lanes a tick of a millisecond, and a resume timeout that ends within the scheduler's horizon. */
    Config withGroups(Config config) {
        return stripes || resumes
                ? config.with("WEFT_PEER_TIMEOUT", "30ms").with("WEFT_RESUME_TIMEOUT", resumes ? "50ms" : "0")
                : config;
    }

    /** Mostly forces cross-memory attach on where there is any, for all but the shortest messages, and at times off. */
    Config withCrossMemory(Config config) {
        return conditions.medium() != Conditions.Medium.SHARED_MEMORY
                ? config
                : config.with("WEFT_CROSS_MEMORY", pick(List.of("y", "y", "y", "y", "auto", "n")))
                        .with("UCX_ZCOPY_THRESH", pick(List.of("16", "256")));
    }

    boolean oneIn(int count) {
        return random.nextInt(count) == 0;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Picks a length: mostly short, and often next to a size at which the protocol changes. */
    int length() {
        Conditions.Shape shape = conditions.shape();
        long length = switch (random.nextInt(8)) {
            case 0 -> shape.fragmentLength() - 40 + random.nextInt(48);
            case 1 -> shape.rendezvousThreshold() - 2 + random.nextInt(4);
            case 2, 3 -> random.nextInt(longestLength);
            default -> random.nextInt(40);
        };
        return (int) Math.min(length, longestLength);
    }

    int longestLength() {
        return longestLength;
    }

    /** Returns a blank buffer, on or off the heap. */
    MemorySegment buffer(long length) {
        return (oneIn(4) ? MemorySegment.ofArray(new byte[(int) length]) : nativeBuffer(length)).fill(Payloads.BLANK);
    }

    MemorySegment nativeBuffer(long length) {
        return memory.allocate(length, Long.BYTES);
    }

    /** Tells whether the world may have broken a connection. */
    boolean hasInjectedFault() {
        return conditions.connectFailureChance() > 0 || hasLostBuffer || world.losses.mayHaveBeenFatal();
    }

    /** Adds a line to the trace. Its parts become text only if the run fails. */
    void note(Object... parts) {
        trace.add(parts);
    }

    String trace() {
        return trace.stream()
                .map(parts -> Arrays.stream(parts).map(String::valueOf).collect(Collectors.joining(" ")))
                .collect(Collectors.joining("\n"));
    }

    /** Fails the run unless a rule holds. The failure is kept, because a worker catches what its callbacks throw. */
    void check(boolean holds, Object subject, String message) {
        if (!holds && failure == null) {
            failure = new AssertionError(subject + " " + message);
        }
        rethrow();
    }

    void rethrow() {
        if (failure != null) {
            throw failure;
        }
    }
}
