package dev.weft.internal.session;

/**
 * Works out where the last frame of an operation lies among all frames of a lane, which include replies. Only replies are
 * counted here, so that an operation's frame costs one increment in the {@link SendQueue}. Each method takes that count.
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
