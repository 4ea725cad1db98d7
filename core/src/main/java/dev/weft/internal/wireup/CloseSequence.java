package dev.weft.internal.wireup;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.SharedMemory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Closes a connection in order: it finishes every operation, flushes, and only then tells the peer. */
final class CloseSequence {
    private static final Status ABORTED = Status.CANCELLED.withDetail("the endpoint was aborted");
    private static final Status CLOSED = Status.NOT_CONNECTED.withDetail("the endpoint has been closed");

    private enum Phase {
        OPEN,
        FINISHING,
        FLUSHING,
        FLUSHED
    }

    private final Connection connection;
    private final Session session;
    private Phase phase = Phase.OPEN;
    private boolean peerClosed;
    private @Nullable DefaultRequest request;
    private @Nullable DefaultRequest flush;
    private boolean reported;
    private EventLoop.@Nullable Timer deadline;

    CloseSequence(Connection connection) {
        this.connection = connection;
        session = connection.session;
    }

    Request close() {
        if (request != null) {
            return request;
        }
        boolean aborted = session.isReleased();
        request = session.worker.requests.newShortFormRequest();
        request.begin(OperationKind.CLOSE, session, 0);
        session.release();
        if (aborted) {
            report(ABORTED);
        } else if (session.isEnded()) {
            onEnded(session.status());
        } else {
            phase = Phase.FINISHING;
            startDeadline();
            onIdle();
        }
        return request;
    }

    void abort() {
        session.release();
        // After a completed close the session only lingers, and the peer may rely on that.
        if (!reported) {
            report(ABORTED);
            session.end(ABORTED);
        }
    }

    void onIdle() {
        if (phase == Phase.FINISHING && session.operations.count() == 0 && !session.isEnded()) {
            phase = Phase.FLUSHING;
            flush = session.worker.requests.newRequest();
            flush.onCompletion(_ -> onFlushed());
            session.flushes.flushEvenIfClosing(flush);
        }
    }

    private void onFlushed() {
        if (session.isEnded()) {
            return;
        }
        phase = Phase.FLUSHED;
        if (peerClosed) {
            session.end(CLOSED);
        } else {
            connection.wireup().disconnect(this::onDisconnected);
        }
    }

    /** Completes the close of a session that lingers. Any other completes when the peer has closed its lane. */
    private void onDisconnected() {
        if (connection.lingers()) {
            report(Objects.requireNonNull(flush).status());
        }
    }

    void onPeerClosed() {
        peerClosed = true;
        if (phase == Phase.FLUSHED) {
            session.end(CLOSED);
        } else if (phase == Phase.OPEN && connection.endsWithPeer()) {
            session.end(Status.CLOSED_BY_PEER);
        }
    }

    /** Returns the status with which the loss of a lane ends the session. */
    Status explain(Status reason) {
        if (phase == Phase.FLUSHED) {
            return CLOSED;
        }
        return peerClosed && reason.equals(Status.CONNECTION_RESET) ? Status.CLOSED_BY_PEER : reason;
    }

    void onEnded(Status reason) {
        if (!session.hasDeliveredAll() && phase != Phase.FLUSHED) {
            report(reason);
        } else {
            // The last flush can only have failed with the session, or carry the refusal of a put.
            Status flushed = flush == null ? Status.OK : flush.outcome();
            report(flushed.equals(reason) ? Status.OK : flushed);
        }
    }

    private void report(Status outcome) {
        if (request != null && !reported) {
            reported = true;
            if (deadline != null) {
                deadline.cancel();
            }
            request.setOutcome(outcome);
            request.complete();
        }
    }

    /** Ends the session once a whole period passes in which nothing moves. */
    private void startDeadline() {
        long before = movement();
        deadline = session.worker.loop.schedule(session.worker.settings.get(Keys.CLOSE_TIMEOUT), () -> {
            if (movement() != before) {
                startDeadline();
                return;
            }
            session.end(Status.TIMED_OUT.withDetail("closing waited "
                    + session.worker.settings.describe(Keys.CLOSE_TIMEOUT) + " for " + connection.peerName() + ", with "
                    + session.operations.count() + " operations unfinished"));
        });
    }

    /** Returns a number that changes whenever the close gets any further. */
    private long movement() {
        SharedMemory shared = session.lanes.sharedMemory();
        return session.sendQueue.framesSent()
                + session.sendQueue.lane().released()
                + (shared == null ? 0 : shared.peerActivity())
                - session.operations.count()
                + session.traffic.bytesFetched();
    }
}
