package dev.weft.internal.session;

/**
 * Works out where the last frame that a flush must cover lies among all frames of a lane. The {@link SendQueue} counts the
 * frames that a flush must cover, at one increment each, and every method here takes that count. This class counts the rest.
 */
final class FrameCount {
    private long sentBeforeLane;
    private long uncounted;

    /** The other frames since the operations had sent {@link #sentAtLastUncounted} frames. */
    private long trailingUncounted;

    private long sentAtLastUncounted;

    void onNewLane(long sent) {
        sentBeforeLane = sent;
        uncounted = 0;
        trailingUncounted = 0;
    }

    void onUncounted(long sent) {
        trailingUncounted = trailingUncounted(sent) + 1;
        sentAtLastUncounted = sent;
        uncounted++;
    }

    long onLane(long sent) {
        return sent - sentBeforeLane + uncounted;
    }

    /** Returns how many frames of the lane reach up to the operations' last. */
    long throughLastSent(long sent) {
        return onLane(sent) - trailingUncounted(sent);
    }

    private long trailingUncounted(long sent) {
        return sent == sentAtLastUncounted ? trailingUncounted : 0;
    }
}
