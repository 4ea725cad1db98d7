package dev.weft.internal.transport.tcp;

/**
 * Tells a lane's lone frames, which are written at once for latency, from those of a burst, which wait until the end of
 * the round so that they share one system call.
 *
 * <p>The first frame of a round counts as lone, unless the round before had a burst. If just one frame was held back in
 * a round, holding it gained nothing, as when the sender awaits each send. Then more frames of the next round count as
 * lone.
 */
final class BurstDetector {
    private static final int MOST_LONE = 256;
    private static final int FEW = 4;

    private long round = -1;
    private long frames;
    private int lone = 1;

    /** Counts a frame that the user sent between progress calls, and returns whether it is part of a burst. */
    boolean count(long currentRound) {
        if (currentRound != round) {
            lone = loneInNextRound(currentRound == round + 1);
            round = currentRound;
            frames = 0;
        }
        return ++frames > lone;
    }

    /** Tells whether the frame just counted is one of many in its round. */
    boolean isOneOfMany() {
        return frames > FEW;
    }

    private int loneInNextRound(boolean followsAtOnce) {
        long held = frames - lone;
        if (held > 1) {
            return followsAtOnce ? 0 : 1;
        }
        return Math.clamp(held == 1 ? 2L * lone : lone / 2, 1, MOST_LONE);
    }
}
