package dev.weft.internal.io.rdma;

/** A reliable-connection queue pair. */
public interface QueuePair {
    int number();

    /** Returns the longest payload that a request may carry inline, from unregistered memory. */
    int inlineLimit();

    /** Connects it, with or without a global route header on its packets. */
    void connect(DeviceAddress peer, int peerNumber, boolean global);

    /** As {@link SharedQueues#postReceives}, on a device that has no shared receive queue. */
    long postReceives(long first);

    /** Posts a chain of {@linkplain WorkLayout send requests}, and returns the first that was refused, or 0. */
    long post(long first);

    /** Refuses the peer's RDMA reads from now on. */
    void disableRemoteReads();

    /** Moves it to the error state, in which each remaining request completes with an error. */
    void stop();

    /** Destroys it. The device then no longer touches the memory of its requests. */
    void close();
}
