package dev.weft.cli.perftest;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.cli.Failure;
import java.time.Duration;

/** One thread's worker and endpoint, and its ways of waiting. Every wait ends once the peer is gone. */
final class Connection {
    private static final Duration SLEEP_TIMEOUT = Duration.ofMillis(100);
    private static final int POLLS_BETWEEN_CHECKS = 1 << 17;

    final Worker worker;
    final Endpoint endpoint;
    final boolean sleeps;

    private final Runnable runCheck;
    private int polls;

    /** The check throws if another thread has failed or the control connection has closed. It is called rarely. */
    Connection(Worker worker, Endpoint endpoint, boolean sleeps, Runnable runCheck) {
        this.worker = worker;
        this.endpoint = endpoint;
        this.sleeps = sleeps;
        this.runCheck = runCheck;
    }

    /** Makes progress once, in the way that {@code -E} chose. */
    void idle() {
        if (!sleeps) {
            poll();
        } else if (!worker.awaitProgress(SLEEP_TIMEOUT)) {
            check();
        }
    }

    void poll() {
        worker.progress();
        if ((++polls & (POLLS_BETWEEN_CHECKS - 1)) == 0) {
            check();
        }
    }

    /** Waits for a request, and throws unless it succeeded. */
    void await(Request request) {
        while (!request.isDone()) {
            idle();
        }
        if (!request.status().isOk()) {
            throw failure("an operation (" + request.kind() + ")", request.status());
        }
    }

    void check() {
        runCheck.run();
        checkEndpoint();
    }

    void checkEndpoint() {
        Status status = endpoint.status();
        if (!status.isOk() && !status.equals(Status.IN_PROGRESS)) {
            throw failure("the connection", status);
        }
    }

    static Failure failure(String what, Status status) {
        return status.code() == Status.CONNECTION_RESET.code() || status.equals(Status.PEER_TIMED_OUT)
                ? new PeerGoneException(status.toString())
                : new Failure(what + " failed: " + status);
    }
}
