package dev.weft.internal.transport.tcp;

/**
 * Tells one lane's lone frames, which are written at once, from those of a burst, which wait to share a system call. The
 * first frame of a round looks lone, unless the round before had a burst.
 */
final class Bursts {
    private long round = -1;
    private int frames;

    /** Counts a frame that the user sent between progress calls, and returns whether it is part of a burst. */
    boolean count(long now) {
        if (now != round) {
            boolean following = now == round + 1 && frames > 1;
            round = now;
            frames = 1;
            return following;
        }
        frames = 2;
        return true;
    }
}
