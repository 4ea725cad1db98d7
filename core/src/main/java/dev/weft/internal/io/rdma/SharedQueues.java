package dev.weft.internal.io.rdma;

/**
 * What one worker's queue pairs on one port share: a receive queue if the device has those, a completion queue for each direction, and a
 * completion channel. {@link WorkLayout} describes the requests and completions.
 */
public interface SharedQueues {
    /** The depth of a queue pair's own receive queue, on a device that has no shared one. */
    int OWN_RECEIVES = 64;

    QueuePair openQueuePair(int depth, int inlineLength);

    /** Stores at most this many completions, and returns how many. */
    int pollSends(long completions, int limit);

    int pollReceives(long completions, int limit);

    /** Posts a chain of requests, and returns the first that was refused, or 0. */
    long postReceives(long first);

    /** Has the next completion of either queue make {@link #descriptor()} readable. */
    void requestEvents();

    void clearEvents();

    int descriptor();

    /** Describes a completion's status. */
    String describe(int status);

    void close();
}
