package dev.weft.bench.traffic;

import dev.weft.bench.model.Workload;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutionException;

/** The healthy client, on one pinned thread. */
interface Client {
    /** Drops the last connection, and starts another. */
    void connect(InetSocketAddress server, Workload workload);

    /**
     * Sends until the deadline, and waits until the server has checked it all.
     *
     * @return the number of messages, in which a round trip counts twice
     */
    long run(long deadlineNanos) throws InterruptedException, ExecutionException;

    /** Returns how many messages to send between two readings of the clock, which costs more than a short send. */
    static int batchOf(Workload workload) {
        return workload.isPingPong() ? 16 : Math.clamp((64 << 10) / workload.size(), 1, 256);
    }
}
