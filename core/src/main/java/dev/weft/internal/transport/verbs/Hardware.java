package dev.weft.internal.transport.verbs;

import java.util.List;
import java.util.function.BiConsumer;

/**
 * The RDMA devices as this package uses them, so that a test can supply others. Requests and completions are libibverbs'
 * own structures. Methods that make something throw {@link dev.weft.WeftException} with the reason.
 */
interface Hardware {
    /** Returns the ports that may be used, and tells the name and problem of each other one. */
    List<Port> survey(BiConsumer<String, String> problems);

    /** Returns how many bytes an unprivileged process may pin. */
    long lockedMemoryLimit();

    Adapter open(String device);

    /** An open device with one protection domain. Any thread may call it. */
    interface Adapter {
        Pinned pin(long address, long length, long publishedAddress, int access);

        Queues openQueues(Port port, int sendCompletions, int receiveBuffers);

        void close();
    }

    /** A memory region. */
    interface Pinned {
        int localKey();

        int remoteKey();

        void close();
    }

    /** A shared receive queue, a completion queue for each direction, and the channel of both. */
    interface Queues {
        QueuePair openPair(int depth, int inlineLength);

        /** Returns how many completions it stored. */
        int pollSends(long completions, int most);

        int pollReceives(long completions, int most);

        /** Posts a chain of requests, and returns the first that was refused, or 0. */
        long postReceives(long first);

        /** Makes the next completion of either queue turn {@link #descriptor()} readable. */
        void requestEvents();

        void clearEvents();

        int descriptor();

        /** Describes a completion's status. */
        String describe(int status);

        void close();
    }

    /** A reliable-connection queue pair. */
    interface QueuePair {
        int number();

        /** Returns the longest payload that a request may carry inline, from unregistered memory. */
        int inlineLimit();

        void connect(DeviceAddress peer, int peerNumber);

        /** Posts a chain of requests, and returns the first that was refused, or 0. */
        long post(long first);

        /** Refuses the peer's reads from now on. */
        void forbidReads();

        /** Stops it, so that each request that is left completes with an error. */
        void halt();

        /** Destroys it. The device then no longer touches the memory of its requests. */
        void close();
    }
}
