package dev.weft.internal.session;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.OperationState;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An operation that depends on a peer. It waits in a session's queues, and the end of that session fails it. */
public abstract class Operation extends OperationState {
    /** The session whose end would fail it. It is set once the operation has to wait. */
    @Nullable
    Session session;

    /** The id by which the peer may name it, or 0. */
    long id;

    /** The lane must release this position before the operation may complete. It is 0 if the lane holds nothing of it. */
    long lanePosition;

    /** Its number among the session's gets and fetching atomics, by which a flush knows those that came before it. */
    long fetchNumber;

    /** Whether it has had an effect, such as a frame sent, so that it can no longer simply be dropped. */
    boolean started;

    protected Operation(DefaultRequest request) {
        super(request);
    }

    /** Takes what its queue waits for, or null if it is in none that sends. */
    final Waiting waitingFor(@Nullable String room) {
        String program = room == null ? awaited() : null;
        String awaited = program != null ? program : room != null ? room : "the peer's answer";
        return new Waiting(request, request.uses(), request.length(), awaited, program == null);
    }

    /** Says what the peer's program must do for it to end, or returns null if the peer's worker needs no help. */
    protected @Nullable String awaited() {
        return null;
    }

    /** Starts a new operation on this state's request, which is idle. */
    protected final void begin(OperationKind kind, @Nullable Session peer, long tag) {
        request.begin(kind, peer, tag);
        lanePosition = 0;
        started = false;
    }

    /** As {@link #begin}, for an operation that learns its peer later. */
    protected final void beginWithoutPeer(OperationKind kind) {
        request.beginWithoutSource(kind);
        lanePosition = 0;
        started = false;
    }

    /** Takes one bounded step in a {@link SendQueue}: it sends one frame, posts one RDMA access or copies one block. */
    protected abstract Flow advance(Session session);

    /** Tells whether it takes data to the peer, which is lost if the session ends first. */
    protected boolean isOutgoing() {
        return false;
    }

    /** Returns the length of that data. */
    protected long outgoingLength() {
        return 0;
    }

    /** Returns the session in which it is waiting. */
    protected final Session session() {
        return Objects.requireNonNull(session);
    }

    public final boolean isStarted() {
        return started;
    }

    public final void markStarted() {
        started = true;
    }

    public final void recordError(Status reason) {
        request.recordError(explain(reason));
    }

    /** Returns an equal status that says more, if the operation knows more. */
    protected Status explain(Status reason) {
        return reason;
    }

    public final boolean hasError() {
        return !request.outcome().isOk();
    }

    @Override
    protected void cancel() {
        Session queuedIn = session;
        if (!started && queuedIn != null) {
            fail(Status.CANCELLED);
            queuedIn.sendQueue.wake();
        }
    }

    /** Ends the operation with this status, whatever was recorded before. */
    public final void fail(Status reason) {
        request.setOutcome(explain(reason));
        complete();
    }

    /** Ends the operation, which succeeds unless an error was recorded. Every operation ends here, once. */
    public void complete() {
        leaveSession();
        request.complete();
    }

    /** Leaves whichever of its session's queues it is in, and gives up its id. */
    protected final void leaveSession() {
        if (session != null) {
            session.operations.untrack(this);
        }
    }
}
