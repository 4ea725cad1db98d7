package dev.weft.internal.session;

import dev.weft.Endpoint;
import dev.weft.Status;
import dev.weft.internal.request.CompletionSource;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.WeftEntry;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A worker's state for one peer, from the first attempt to connect until the end. An <em>anonymous</em> session has no
 * owner and no endpoint: it stands for an accepted lane whose peer has not said who it is, which native UCX need never do.
 */
public final class Session implements CompletionSource {
    private static final Status CLOSED_HERE = Status.NOT_CONNECTED.withDetail("the endpoint has been closed");

    public final WorkerState worker;

    /** The endpoint id by which the peer's frames name this session. */
    public final long id;

    public final Traffic traffic = new Traffic();
    public final LaneSet lanes;
    public final PendingOperations operations;
    public final SendQueue sendQueue;
    public final PriorityFrames priorityFrames;
    public final Credit credit;
    public final Account account;
    public final Grants grants;
    public final Flushes flushes;
    public final Writability writability;
    public final Liveness liveness;
    public final Drain drain;

    private final @Nullable SessionOwner owner;
    private long remoteId;
    private boolean weft;
    private int features;

    private Status status = Status.IN_PROGRESS;
    private boolean connected;
    private boolean ended;

    /** Whether the user has closed or aborted the endpoint. The session may live on to finish its work. */
    private boolean released;

    private boolean peerClosed;
    private boolean accepted;
    private boolean lostSends;
    private long lossId;

    /** The tagged messages held here that cannot be received without more from the peer. */
    private int incompleteMessages;

    private @Nullable Endpoint endpoint;
    private boolean endpointExposed;
    private @Nullable Consumer<Status> failureHandler;
    private boolean failureReported;

    @SuppressWarnings("this-escape")
    public Session(WorkerState worker, @Nullable SessionOwner owner) {
        this.worker = worker;
        this.owner = owner;
        id = worker.sessions.add(this);
        lanes = new LaneSet(this);
        operations = new PendingOperations(this);
        sendQueue = new SendQueue(this);
        priorityFrames = new PriorityFrames(this);
        credit = new Credit(this);
        account = new Account(this);
        grants = new Grants(this, account);
        flushes = new Flushes(this);
        writability = new Writability(this);
        liveness = new Liveness(this);
        drain = new Drain(this);
        if (owner == null) {
            worker.published.add(this);
        }
    }

    /** Records that the peer is Weft, which turns flow control on in both directions. */
    public void markWeft(WeftEntry peer) {
        weft = true;
        features = peer.features();
        credit.enable();
        grants.enable();
    }

    /** Lets the user's operations go, now that the wire-up has chosen the lane. */
    public void establish() {
        connected = true;
        status = Status.OK;
        lanes.onConnected();
        sendQueue.open(!released);
        grants.open();
        liveness.onConnected();
        drain.onConnected();
        worker.listener.onConnected(this);
    }

    /** Refuses new operations, because the user has closed the endpoint. */
    public void release() {
        released = true;
        failureHandler = null;
        worker.losses.remove(lossId);
        lossId = 0;
        sendQueue.stopAccepting();
    }

    /** Ends the session, and with it every operation and lane. Only the first call counts. */
    public void end(Status reason) {
        if (ended) {
            return;
        }
        sendQueue.completeReleased();
        ended = true;
        status = reason;
        lostSends = operations.hasOutgoing();
        lanes.closeAll(reason);
        priorityFrames.clear();
        sendQueue.abort(reason);
        operations.failAwaiting(reason);
        flushes.abort(reason);
        operations.failPublished(reason);
        if (!released && !flushes.coverEverything()) {
            lossId = worker.losses.add(reason);
        }
        grants.close();
        liveness.stop();
        worker.sessions.remove(id);
        worker.published.remove(this);
        worker.listener.onEnded(this);
        if (owner != null) {
            owner.onEnded(reason);
        }
        account.onEnded();
        reportFailure();
    }

    void onLaneClosed(LaneReceiver receiver, Status reason) {
        if (owner == null) {
            lanes.endAnonymous(reason);
        } else {
            owner.onLaneClosed(receiver, reason);
        }
    }

    void onIdle() {
        if (released && !ended && owner != null) {
            worker.requests.callbacks.defer(owner::onIdle);
        }
    }

    /** Returns why a new operation cannot start, or null if it can. */
    public @Nullable Status refusal() {
        if (released) {
            return CLOSED_HERE;
        }
        return ended ? status : null;
    }

    public void onDisconnect(Consumer<Status> handler) {
        failureHandler = handler;
        if (ended) {
            reportFailure();
        }
    }

    private void reportFailure() {
        worker.requests.callbacks.defer(() -> {
            Consumer<Status> handler = failureHandler;
            failureHandler = null;
            if (handler != null && !failureReported && !released) {
                failureReported = true;
                handler.accept(status);
            }
        });
    }

    public void setEndpoint(Endpoint endpoint) {
        this.endpoint = endpoint;
        // Only now is its owner complete enough for another thread to ask it for the peer's name.
        worker.published.add(this);
    }

    /** Returns the endpoint, to be given to the user. */
    public Endpoint exposeEndpoint() {
        endpointExposed = true;
        return Objects.requireNonNull(endpoint);
    }

    /** Tells whether the user has been given the endpoint. One that a peer has connected by address may stay unknown. */
    public boolean isEndpointExposed() {
        return endpointExposed;
    }

    @Override
    public @Nullable Endpoint knownEndpoint() {
        return isAnonymous() ? null : exposeEndpoint();
    }

    /** Returns what a tagged message from it names as its sender. A native peer's need not come in its own session. */
    public @Nullable Session asSender() {
        return weft ? this : null;
    }

    @Override
    public String peerName() {
        return owner == null ? "a peer that has not named itself" : owner.peerName();
    }

    public void markAccepted() {
        accepted = true;
    }

    /** Tells whether this end has accepted it from a listener. */
    public boolean isAccepted() {
        return accepted;
    }

    public void onPeerClosed() {
        peerClosed = true;
    }

    /** Returns why no further message can come from the peer, or null if one can. */
    public @Nullable Status whyNoMoreMessages() {
        Status refusal = refusal();
        return refusal == null && peerClosed ? Status.CLOSED_BY_PEER : refusal;
    }

    @Override
    public void onRemoteCompletionRead() {
        account.release(CreditFrame.BASE_COST);
    }

    /** Counts a message that needs more from the peer; negative once it no longer does. */
    public void countIncompleteMessages(int change) {
        incompleteMessages += change;
    }

    boolean hasIncompleteMessages() {
        return incompleteMessages > 0;
    }

    /** Tells whether all that was sent is known to have arrived, for a session that has ended. */
    public boolean hasDeliveredAll() {
        return connected && !lostSends && flushes.coverEverything();
    }

    /** Returns the endpoint id of the peer's session, or 0 until the wire-up has told it. */
    public long remoteId() {
        return remoteId;
    }

    public void setRemoteId(long remoteId) {
        this.remoteId = remoteId;
        worker.rails.onPeerId(this);
    }

    public Status status() {
        return status;
    }

    public boolean isWeft() {
        return weft;
    }

    /** Tells whether the peer has each of these {@link Feature} bits. */
    public boolean has(int feature) {
        return (features & feature) == feature;
    }

    /** Tells whether it is connected, or ever was. */
    public boolean isConnected() {
        return connected;
    }

    public boolean isEnded() {
        return ended;
    }

    public boolean isReleased() {
        return released;
    }

    public boolean isAnonymous() {
        return owner == null;
    }
}
