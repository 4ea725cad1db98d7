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

/** The life of one Weft endpoint, whose face is a {@link UcpEndpoint}. The worker's lock guards it. */
final class Peer {
    private static final Duration LONGEST_FLUSH = Duration.ofSeconds(30);

    final Driver driver;
    final Endpoint endpoint;

    private final Map<Endpoint, UcpEndpoint> known;
    private boolean failureSeen;
    private boolean closed;

    Peer(UcpWorker worker, Endpoint endpoint) {
        driver = worker.driver;
        known = worker.endpoints;
        this.endpoint = endpoint;
    }

    /** Makes this the endpoint's face for replies, until it ends. */
    void watch(UcpEndpoint face, @Nullable UcpEndpointErrorHandler handler, boolean throwsOnReset) {
        // A message may outlast its endpoint, whose end will not be reported a second time.
        if (endpoint.status().code() >= 0) {
            known.put(endpoint, face);
        }
        endpoint.onDisconnect(status -> driver.post(() -> onFailure(face, status, handler, throwsOnReset)));
    }

    private void onFailure(
            UcpEndpoint face, Status status, @Nullable UcpEndpointErrorHandler handler, boolean throwsOnReset)
            throws Exception {
        known.remove(endpoint);
        failureSeen = true;
        if (closed) {
            return;
        }
        if (handler != null) {
            handler.onError(face, status.code(), Errors.text(status.code()));
        } else if (throwsOnReset || status.code() != Status.CONNECTION_RESET.code()) {
            UcxException failure = new UcxException(face + " has failed: " + Errors.text(status.code()), status.code());
            failure.initCause(new WeftException(status));
            throw failure;
        }
    }

    boolean hasFailedUnseen() {
        return !failureSeen && !closed && endpoint.status().code() < 0;
    }

    /** Flushes, and leaves the rest of a graceful close to later progress. */
    void flushAndClose() {
        boolean first = release();
        Status status = endpoint.status();
        if (first && (status.isOk() || (status.equals(Status.IN_PROGRESS) && endpoint.pendingBytes() > 0))) {
            await(endpoint.flush());
        }
        Request closing = endpoint.close();
        // A large send is still reading its buffer, which the caller may free as soon as this returns.
        if (first && endpoint.pendingBytes() > 0 && !await(closing)) {
            endpoint.abort();
        }
        driver.disturb();
    }

    /** Like UCX, it does not give up for an interrupt, since data would be lost. */
    private static boolean await(Request request) {
        boolean interrupted = false;
        long deadline = System.nanoTime() + LONGEST_FLUSH.toNanos();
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
        release();
        return driver.follow(endpoint.close(), null);
    }

    /** Its request completes in the same progress as the operations that it cancels. */
    UcpRequest abort() {
        release();
        endpoint.abort();
        UcpRequest result = new UcpRequest(null);
        Driver.Event done = new Driver.Event() {
            @Override
            public void run() {
                result.end(Status.OK);
            }

            @Override
            public void discard() {
                run();
            }
        };
        if (driver.isClosed()) {
            done.discard();
        } else {
            driver.post(done);
        }
        return result;
    }

    /** Returns whether it was open until now. */
    private boolean release() {
        boolean open = !closed && !driver.isClosed();
        closed = true;
        known.remove(endpoint);
        return open;
    }
}
