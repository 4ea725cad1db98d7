package dev.weft.internal.session;

/**
 * Works out where the operations' last frame lies among all frames of a lane. Only replies report here, so that an
 * operation's frame costs one increment. Each method takes the number of frames that operations have sent so far.
 */
final class FrameCount {
    private long sentBeforeLane;
    private long replies;

    /** The replies since the operations had sent {@link #sentAtLastReply} frames. */
    private long trailingReplies;

    private long sentAtLastReply;

    void onNewLane(long sent) {
        sentBeforeLane = sent;
        replies = 0;
        trailingReplies = 0;
    }

    void onReply(long sent) {
        trailingReplies = trailingReplies(sent) + 1;
        sentAtLastReply = sent;
        replies++;
    }

    long onLane(long sent) {
        return sent - sentBeforeLane + replies;
    }

    /** Returns how many frames of the lane reach up to the operations' last. */
    long throughLastSent(long sent) {
        return onLane(sent) - trailingReplies(sent);
    }

    private long trailingReplies(long sent) {
        return sent == sentAtLastReply ? trailingReplies : 0;
    }
}
