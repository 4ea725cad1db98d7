package dev.weft.internal.wireup;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Stage;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.SharedMemory;
import dev.weft.internal.wire.CloseFrame;
import dev.weft.internal.wire.FrameId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The end of a connection: finish every operation, flush, and only then tell the peer. */
final class Closing {
    private static final Status ABORTED = Status.CANCELLED.withDetail("the endpoint was aborted");
    private static final Status CLOSED = Status.NOT_CONNECTED.withDetail("the endpoint has been closed");

    private enum Phase {
        OPEN,
        FINISHING,
        FLUSHING,
        FLUSHED
    }

    private final Connection connection;
    private final Link link;
    private Phase phase = Phase.OPEN;
    private boolean peerClosed;
    private @Nullable Operation request;
    private @Nullable Operation flush;
    private boolean reported;
    private EventLoop.@Nullable Timer deadline;

    Closing(Connection connection) {
        this.connection = connection;
        link = connection.link;
    }

    Request close() {
        if (request != null) {
            return request;
        }
        boolean aborted = link.isReleased();
        request = Operation.begin(link.hub, link.hub.shortRequest(), OperationKind.CLOSE, link);
        request.stage = Stage.RUNNING;
        link.release();
        if (aborted) {
            report(ABORTED);
        } else if (link.isEnded()) {
            onEnded(link.status());
        } else {
            phase = Phase.FINISHING;
            watch();
            onIdle();
        }
        return request;
    }

    void abort() {
        link.release();
        // A close that has completed has promised the peer that it may go on.
        if (!reported) {
            report(ABORTED);
            link.end(ABORTED);
        }
    }

    void onIdle() {
        if (phase == Phase.FINISHING && link.unfinished() == 0 && !link.isEnded()) {
            phase = Phase.FLUSHING;
            Operation last = link.hub.newRequest();
            last.onCompletion(_ -> onFlushed());
            flush = Operation.begin(link.hub, last, OperationKind.FLUSH, link);
            link.flushes.flushEvenIfClosing(last);
        }
    }

    private void onFlushed() {
        if (link.isEnded()) {
            return;
        }
        phase = Phase.FLUSHED;
        if (peerClosed) {
            link.end(CLOSED);
        } else {
            connection.disconnect();
        }
    }

    /** Completes the close while the link lives on, for a peer that may keep sending. */
    void linger() {
        report(Objects.requireNonNull(flush).status());
    }

    /** Sends the CLOSE frame, and goes on once it has left this process. */
    void sendClose(Runnable next) {
        Request sent = link.hub.newRequest().onCompletion(_ -> next.run());
        link.outlet.enqueue(Operation.begin(link.hub, sent, OperationKind.CLOSE, link), Closing::writeClose);
    }

    private static Flow writeClose(Link link, Operation close) {
        long body = link.outlet.reserve(FrameId.CLOSE, CloseFrame.LENGTH);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        CloseFrame.write(body, link.inlets().getLast().framesRead());
        return link.outlet.commitAndFinish(close);
    }

    void onPeerClosed() {
        peerClosed = true;
        if (phase == Phase.FLUSHED) {
            link.end(CLOSED);
        } else if (phase == Phase.OPEN && connection.endsWithPeer()) {
            link.end(Status.CLOSED_BY_PEER);
        }
    }

    /** Returns what the loss of a lane means. */
    Status explain(Status reason) {
        if (phase == Phase.FLUSHED) {
            return CLOSED;
        }
        return peerClosed && reason.equals(Status.CONNECTION_RESET) ? Status.CLOSED_BY_PEER : reason;
    }

    void onEnded(Status reason) {
        if (!link.hasDeliveredAll() && phase != Phase.FLUSHED) {
            report(reason);
        } else {
            // The last flush can only have failed with the link, or carry the refusal of a put.
            Status flushed = flush == null ? Status.OK : flush.outcome();
            report(flushed.equals(reason) ? Status.OK : flushed);
        }
    }

    private void report(Status outcome) {
        if (request != null && !reported) {
            reported = true;
            Connection.cancel(deadline);
            request.fail(outcome);
        }
    }

    /** Ends the link once a whole period passes in which nothing moves. */
    private void watch() {
        long before = movement();
        deadline = connection.loop().schedule(link.hub.settings.get(Keys.CLOSE_TIMEOUT), () -> {
            if (movement() != before) {
                watch();
                return;
            }
            link.end(Status.TIMED_OUT.withDetail("closing waited " + link.hub.settings.describe(Keys.CLOSE_TIMEOUT)
                    + " for " + connection.peerName() + ", with " + link.unfinished() + " operations unfinished"));
        });
    }

    private long movement() {
        Lane lane = link.outlet.lane();
        return link.outlet.framesSent()
                + lane.released()
                + (lane.sharedMemory() instanceof SharedMemory shared ? shared.peerActivity() : 0)
                - link.unfinished()
                + link.fetchedBytes;
    }
}
