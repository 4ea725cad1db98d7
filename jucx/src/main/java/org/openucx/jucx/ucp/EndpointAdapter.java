package org.openucx.jucx.ucp;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.UnfinishedException;
import dev.weft.WeftException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;

/** Adapts a Weft {@link Endpoint} to JUCX's rules for failure and closing. The worker's lock guards it. */
final class EndpointAdapter {
    private enum State {
        /** Neither closed nor known by the application to have failed. */
        OPEN,
        /** The error handler has been called, or progress has thrown the failure. */
        FAILURE_REPORTED,
        CLOSED
    }

    private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(30);

    final WorkerAdapter workerAdapter;
    final Endpoint endpoint;

    private final Map<Endpoint, UcpEndpoint> openEndpoints;
    private State state = State.OPEN;

    EndpointAdapter(UcpWorker worker, Endpoint endpoint) {
        workerAdapter = worker.adapter;
        openEndpoints = worker.endpoints;
        this.endpoint = endpoint;
    }

    /** Records the JUCX endpoint that active-message handlers get for replies, and installs the error handler. */
    void register(UcpEndpoint ucpEndpoint, @Nullable UcpEndpointErrorHandler handler, boolean throwsOnReset) {
        // A message can be handled after its endpoint has failed. No further disconnect would remove that entry.
        if (endpoint.status().code() >= 0) {
            openEndpoints.put(endpoint, ucpEndpoint);
        }
        endpoint.onDisconnect(
                status -> workerAdapter.post(() -> onFailure(ucpEndpoint, status, handler, throwsOnReset)));
    }

    private void onFailure(
            UcpEndpoint ucpEndpoint, Status status, @Nullable UcpEndpointErrorHandler handler, boolean throwsOnReset)
            throws Exception {
        openEndpoints.remove(endpoint);
        if (state == State.CLOSED) {
            return;
        }
        state = State.FAILURE_REPORTED;
        if (handler != null) {
            handler.onError(ucpEndpoint, status.code(), Errors.text(status));
        } else if (throwsOnReset || status.code() != Status.CONNECTION_RESET.code()) {
            UcxException failure = new UcxException(ucpEndpoint + " has failed: " + Errors.text(status), status.code());
            failure.initCause(new WeftException(status));
            throw failure;
        }
    }

    boolean hasUnreportedFailure() {
        return state == State.OPEN && endpoint.status().code() < 0;
    }

    /** Flushes, and leaves the rest of a graceful close to later progress. */
    void flushAndClose() {
        boolean wasOpen = markClosed();
        Status status = endpoint.status();
        if (wasOpen && (status.isOk() || (status.equals(Status.IN_PROGRESS) && endpoint.pendingBytes() > 0))) {
            await(endpoint.flush());
        }
        Request closing = endpoint.close();
        // A large send is still reading its buffer, which the caller may free as soon as this returns.
        if (wasOpen && endpoint.pendingBytes() > 0 && !await(closing)) {
            endpoint.abort();
        }
        workerAdapter.wakeIfArmed();
    }

    /** Waits for a request. Like UCX it ignores interrupts, since giving up would lose data. */
    private static boolean await(Request request) {
        boolean interrupted = false;
        long deadline = System.nanoTime() + FLUSH_TIMEOUT.toNanos();
        try {
            while (true) {
                try {
                    return request.awaitDone(Duration.ofNanos(deadline - System.nanoTime()));
                } catch (UnfinishedException unfinished) {
                    if (!Thread.interrupted()) {
                        throw new WeftException(unfinished.reason());
                    }
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    UcpRequest close() {
        markClosed();
        return workerAdapter.track(endpoint.close(), null);
    }

    /** Aborts the endpoint. The result completes in the same progress call as the operations that this cancels. */
    UcpRequest abort() {
        markClosed();
        endpoint.abort();
        UcpRequest result = new UcpRequest(null);
        WorkerAdapter.Event done = new WorkerAdapter.Event() {
            @Override
            public void run() {
                result.end(Status.OK);
            }

            @Override
            public void discard() {
                run();
            }
        };
        if (workerAdapter.isClosed()) {
            done.discard();
        } else {
            workerAdapter.post(done);
        }
        return result;
    }

    /** Returns whether it was open until now. */
    private boolean markClosed() {
        boolean open = state != State.CLOSED && !workerAdapter.isClosed();
        state = State.CLOSED;
        openEndpoints.remove(endpoint);
        return open;
    }
}
