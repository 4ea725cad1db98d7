package dev.weft.testing.memory;

import dev.weft.internal.transport.Lane;
import java.util.random.RandomGenerator;

/**
 * How a {@link World} treats its traffic.
 *
 * @param shape the sizes of its sockets and lanes
 * @param longestDelayNanos each write, connect, close and doorbell takes up to this long to arrive
 * @param shortTransferChance that a read or write moves less than it could, and that a frame is received in pieces
 * @param connectFailureChance that a connect fails at once, is refused or is never answered
 * @param laneFailureChance that a frame or connection message is lost, in a reset or a partition
 */
public record Conditions(
        Shape shape,
        Medium medium,
        long longestDelayNanos,
        double shortTransferChance,
        double connectFailureChance,
        double laneFailureChance) {
    /** No delays, short transfers or failures. */
    public static final Conditions PLAIN = new Conditions(
            new Shape(0, 4096, 0, 0, 1024, 4096, Shape.NO_ZERO_COPY, Lane.SMALLEST_FRAME_LIMIT),
            Medium.TCP,
            0,
            0,
            0,
            0);

    /** Loses nothing, but holds frames back, sends without copying and receives in pieces. */
    public static final Conditions FRAGMENTING =
            new Conditions(new Shape(0, 8192, 3, 0, 256, 2048, 512, 16384), Medium.TCP, 0, 0.5, 0, 0);

    /** The best way between two workers. TCP is always there too, for listeners and to fall back on. */
    public enum Medium {
        TCP,
        RING,
        /** Peers may also map each other's regions, and read each other's memory. */
        SHARED_MEMORY
    }

    /**
     * The sizes of sockets and lanes.
     *
     * @param sendBuffer how many bytes a socket takes beyond the peer's {@code receiveWindow}
     * @param heldFrames how many frames a TCP lane may hold back before it has no room; 0 leaves that to its buffer
     * @param ringFillers the most filler frames before each frame in a ring, of which 16 fill it
     */
    public record Shape(
            int sendBuffer,
            int receiveWindow,
            int heldFrames,
            int ringFillers,
            int fragmentLength,
            long rendezvousThreshold,
            int zeroCopyThreshold,
            int directFrameLimit) {
        static final int NO_ZERO_COPY = Integer.MAX_VALUE;

        /** Picks sizes at which a socket holds from half a fragment to 16. */
        public static Shape random(RandomGenerator random, int fragmentLength, long rendezvousThreshold) {
            int window = (fragmentLength / 2) << random.nextInt(5);
            return new Shape(
                    random.nextInt(2) * window,
                    window,
                    random.nextInt(4),
                    random.nextInt(3) == 0 ? 0 : 1 << random.nextInt(5),
                    fragmentLength,
                    rendezvousThreshold,
                    random.nextBoolean() ? 64 << random.nextInt(5) : NO_ZERO_COPY,
                    Lane.SMALLEST_FRAME_LIMIT << random.nextInt(2));
        }
    }

    /** Picks sizes, delays and short transfers, but no failures. */
    public static Conditions random(RandomGenerator random) {
        Shape shape = Shape.random(random, 64 << random.nextInt(8), 128L << random.nextInt(8));
        Medium medium = random.nextInt(4) == 0 ? Medium.RING : Medium.TCP;
        return new Conditions(shape, medium, random.nextInt(3) * 10_000L, random.nextInt(3) * 0.3, 0, 0);
    }

    public Conditions withFailures(double connectChance, double laneChance) {
        return new Conditions(shape, medium, longestDelayNanos, shortTransferChance, connectChance, laneChance);
    }

    public Conditions withMedium(Medium other) {
        return new Conditions(
                shape, other, longestDelayNanos, shortTransferChance, connectFailureChance, laneFailureChance);
    }

    public Conditions withShape(Shape other) {
        return new Conditions(
                other, medium, longestDelayNanos, shortTransferChance, connectFailureChance, laneFailureChance);
    }
}
