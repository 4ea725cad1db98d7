package dev.weft.bench.traffic;

import dev.weft.bench.model.Workload;
import java.util.concurrent.ExecutionException;

/** A server on one pinned thread. It starts out paused, and then uses no processor time, not even for its timers. */
interface Server {
    /** What it sends to each stalled client, which is more than the client will take. */
    int UNSENT_BYTES = 32 << 20;

    /** Each kind of client has a port of its own. */
    int port(ClientKind kind);

    /** Drops the healthy client, and prepares for the next. Only while paused. */
    void expect(Workload workload) throws InterruptedException, ExecutionException;

    void resume();

    void pause() throws InterruptedException, ExecutionException;

    /** Counts the idle clients that are still connected. Only while paused. */
    long idleClients() throws InterruptedException, ExecutionException;

    /** Counts the stalled clients that are still connected, and for which output waits. Only while paused. */
    long stalledClients() throws InterruptedException, ExecutionException;
}
