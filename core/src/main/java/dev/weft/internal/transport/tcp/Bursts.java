package dev.weft.internal.transport.tcp;

/**
 * Tells one lane's lone frames, which are written at once, from those of a burst, which wait to share a system call. The
 * first frame of a round looks lone, unless the round before had a burst. A frame that found no company has waited for
 * nothing, as when its sender awaits each send, so then more frames of the next round count as lone.
 */
final class Bursts {
    private static final int MOST_LONE = 256;
    private static final int FEW = 4;

    private long round = -1;
    private long frames;
    private int lone = 1;

    /** Counts a frame that the user sent between progress calls, and returns whether it is part of a burst. */
    boolean count(long now) {
        if (now != round) {
            lone = loneInNextRound(now == round + 1);
            round = now;
            frames = 0;
        }
        return ++frames > lone;
    }

    /** Tells whether the frame just counted is one of many in its round. */
    boolean isOneOfMany() {
        return frames > FEW;
    }

    private int loneInNextRound(boolean followsAtOnce) {
        long waited = frames - lone;
        if (waited > 1) {
            return followsAtOnce ? 0 : 1;
        }
        return Math.clamp(waited == 1 ? 2L * lone : lone / 2, 1, MOST_LONE);
    }
}
