package dev.weft.bench.peer;

import java.util.Map;
import java.util.concurrent.ExecutionException;

/** The end that sends first, and is timed. */
interface Client extends Peer {
    /**
     * Sends until the deadline, and waits until the server has checked it all.
     *
     * @return the number of messages, in which a round trip counts twice
     */
    long run(long deadlineNanos) throws InterruptedException, ExecutionException;

    /** Follows the timed part of a turn, and frees a server that could not pause while it waits for the client. */
    default void endTurn() {}

    /** Returns further figures of the last {@link #run} by name, in nanoseconds, such as a percentile. */
    default Map<String, Double> figures() {
        return Map.of();
    }
}
