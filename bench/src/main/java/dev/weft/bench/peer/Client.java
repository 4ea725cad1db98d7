package dev.weft.bench.peer;

import java.util.concurrent.ExecutionException;

/** The end that sends first, and is timed. */
interface Client extends Peer {
    /**
     * Sends until the deadline, and waits until the server has checked it all.
     *
     * @return the number of messages, in which a round trip counts twice
     */
    long run(long deadlineNanos) throws InterruptedException, ExecutionException;
}
