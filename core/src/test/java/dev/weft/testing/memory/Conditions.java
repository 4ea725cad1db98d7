package dev.weft.testing.memory;

import dev.weft.internal.transport.Lane;
import java.util.random.RandomGenerator;

/**
 * How a {@link World} treats its traffic.
 *
 * @param shape the sizes that its lanes declare
 * @param sharesMemory whether peers may map each other's regions, as on one host
 * @param longestDelayNanos each frame, call message, dial and confirmation takes up to this long
 * @param shortWriteChance that a lane holds a frame although there is room, and that it reads one in pieces
 * @param dialFailureChance that dialling a route fails, at once or later
 * @param laneFailureChance that a frame or call message is lost, which breaks its connection
 */
public record Conditions(
        Shape shape,
        boolean sharesMemory,
        long longestDelayNanos,
        double shortWriteChance,
        double dialFailureChance,
        double laneFailureChance) {
    /** Tiny queues and nothing else: every frame leaves at once or finds no room. */
    public static final Conditions PLAIN = new Conditions(
            new Shape(4, 0, 1024, 4096, Integer.MAX_VALUE, Lane.SMALLEST_FRAME_LIMIT), false, 0, 0, 0, 0);

    /** Loses nothing, but holds frames back, borrows payloads and lands them in pieces. */
    public static final Conditions CHOPPY = new Conditions(new Shape(2, 3, 256, 2048, 512, 16384), false, 0, 0.5, 0, 0);

    /**
     * The sizes of a lane.
     *
     * @param queueFrames how many frames can be under way in each direction
     * @param heldFrames how many more the sender's lane can hold back; with 0 it cannot borrow payloads
     */
    public record Shape(
            int queueFrames,
            int heldFrames,
            int fragmentLength,
            long rendezvousThreshold,
            int lendThreshold,
            int landingLimit) {
        static Shape random(RandomGenerator random) {
            int heldFrames = random.nextInt(4);
            boolean lends = heldFrames > 0 && random.nextBoolean();
            return new Shape(
                    1 << random.nextInt(5),
                    heldFrames,
                    64 << random.nextInt(8),
                    128L << random.nextInt(8),
                    lends ? 64 << random.nextInt(5) : Integer.MAX_VALUE,
                    Lane.SMALLEST_FRAME_LIMIT << random.nextInt(2));
        }
    }

    /** Picks sizes, delays and short writes, but no failures. */
    public static Conditions random(RandomGenerator random) {
        return new Conditions(Shape.random(random), false, random.nextInt(3) * 10_000L, random.nextInt(3) * 0.3, 0, 0);
    }

    public Conditions withFailures(double dialChance, double laneChance) {
        return new Conditions(shape, sharesMemory, longestDelayNanos, shortWriteChance, dialChance, laneChance);
    }

    public Conditions withSharedMemory() {
        return new Conditions(shape, true, longestDelayNanos, shortWriteChance, dialFailureChance, laneFailureChance);
    }

    public Conditions withLengths(int fragmentLength, long rendezvousThreshold) {
        Shape resized = new Shape(
                shape.queueFrames,
                shape.heldFrames,
                fragmentLength,
                rendezvousThreshold,
                shape.lendThreshold,
                shape.landingLimit);
        return new Conditions(
                resized, sharesMemory, longestDelayNanos, shortWriteChance, dialFailureChance, laneFailureChance);
    }
}
