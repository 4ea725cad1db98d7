package dev.weft.internal.session;

import dev.weft.ByteStream;
import dev.weft.Endpoint;
import dev.weft.Status;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.QueueNode;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WeftEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One peer, from the first attempt to connect until the end. It knows every operation that depends on that peer, so that
 * its end completes each of them once.
 */
public final class Link {
    private static final Status CLOSED_HERE = Status.NOT_CONNECTED.withDetail("the endpoint has been closed");

    public final Hub hub;
    public final long id;
    public final Traffic traffic = new Traffic();
    public final Outlet outlet;
    public final Replies replies;
    public final Credit credit;
    public final Account account;
    public final Grants grants;
    public final Flushes flushes;

    /** The peer's id for its end. */
    public long remoteId;

    public Supervisor supervisor = Supervisor.NONE;

    /** The stream protocol's state, made on first use. */
    public @Nullable ByteStream stream;

    /** The remote protocol's mappings of the peer's regions, made on first use. */
    public @Nullable Object attachments;

    /** The active messages that wait behind one still in fragments, made on first use. */
    public @Nullable IntrusiveQueue<? extends QueueNode> activeBacklog;

    /** The protocols' state for a lane that reaches the peer's memory, made on first use. */
    public @Nullable Object device;

    /** The rendezvous protocol's record of what the peer has announced, made on first use. */
    public @Nullable Object announcements;

    /** The tag protocol's state for this peer, made on first use. */
    public @Nullable Object tags;

    /** Whether a send has been withdrawn, so that the peer's answers may name a request that has ended. */
    public boolean hasWithdrawn;

    /** How often the peer has named an address that no region ever had. */
    public int guesses;

    /** Why a part of the put that is arriving was refused. */
    public @Nullable Status refusedPut;

    /** The tagged messages here that are useless without the peer. */
    public int incompleteMessages;

    /** Whether a stream receive waits for the peer. */
    public boolean readerWaits;

    /** The bytes that have come for receives and gets, by which a close tells that it is getting on. */
    public long fetchedBytes;

    private final List<Inlet> inlets = new ArrayList<>(1);
    private final IntrusiveQueue<Operation> awaiting = new IntrusiveQueue<>();
    private Status status = Status.IN_PROGRESS;
    private boolean weft;
    private int features;
    private boolean connected;
    private boolean ended;
    private boolean released;
    private boolean lostSends;
    private long lossReceipt;
    /** The ids that were given out for this link, of which some may be stale. Numbers cost no collector's barrier. */
    private long[] publishedIds = new long[0];

    private int publishedCount;
    private int unfinished;
    private int unfinishedSends;
    private long pendingBytes;
    private @Nullable Endpoint endpoint;
    private @Nullable Consumer<Status> failureHandler;
    private boolean failureReported;

    @SuppressWarnings("this-escape")
    public Link(Hub hub) {
        this.hub = hub;
        id = hub.links.add(this);
        outlet = new Outlet(this);
        replies = new Replies(this);
        credit = new Credit(this);
        account = new Account(this);
        grants = new Grants(this, account);
        flushes = new Flushes(this);
    }

    /** Starts to take a lane's frames. */
    public Inlet receiveFrom(Lane lane) {
        Inlet inlet = new Inlet(this, lane);
        inlets.add(inlet);
        lane.bind(inlet);
        return inlet;
    }

    /** Returns the lanes that deliver to this link. */
    public List<Inlet> inlets() {
        return inlets;
    }

    /** Records that the peer is Weft, which must have credit for what it sends. */
    public void markWeft(WeftEntry peer) {
        weft = true;
        features = peer.features();
        credit.meter();
        grants.meter();
    }

    /** Lets the user's operations go, now that the lane is settled. */
    public void connect() {
        connected = true;
        status = Status.OK;
        outlet.open(!released);
        grants.open();
    }

    /** Refuses new operations, because the user has closed the endpoint. */
    public void release() {
        released = true;
        failureHandler = null;
        hub.losses.strikeOff(lossReceipt);
        lossReceipt = 0;
        outlet.stopAccepting();
    }

    /** Ends the link, and with it every operation and lane. Only the first call counts. */
    public void end(Status reason) {
        if (ended) {
            return;
        }
        outlet.completeReleased();
        ended = true;
        status = reason;
        lostSends = unfinishedSends > 0;
        while (!inlets.isEmpty()) {
            inlets.getLast().close(reason);
        }
        replies.clear();
        outlet.abort(reason);
        failAll(awaiting, reason);
        flushes.abort(reason);
        failPublished(reason);
        if (!released && !flushes.coverEverything()) {
            lossReceipt = hub.losses.add(reason);
        }
        grants.close();
        hub.links.remove(id);
        hub.pastTraffic.add(traffic);
        hub.owner.onEnded(this);
        supervisor.onEnded(reason);
        account.onEnded();
        reportFailure();
    }

    /** Fails the operations that wait in no chain, and that only their ids lead to. */
    private void failPublished(Status reason) {
        for (int index = 0; index < publishedCount; index++) {
            Operation operation = find(publishedIds[index]);
            if (operation != null) {
                operation.fail(reason);
            }
        }
        publishedIds = new long[0];
        publishedCount = 0;
    }

    static void failAll(IntrusiveQueue<Operation> operations, Status reason) {
        for (Operation operation = operations.poll(); operation != null; operation = operations.poll()) {
            operation.fail(reason);
        }
    }

    /** Returns why a new operation cannot start, or null if it can. */
    public @Nullable Status refusal() {
        if (released) {
            return CLOSED_HERE;
        }
        return ended ? status : null;
    }

    /** Makes an operation wait in the given stage for a frame from the peer. */
    public void await(Operation operation, int stage) {
        park(operation, awaiting);
        operation.stage = stage;
    }

    /** Moves an operation to a chain that the end of this link will fail. */
    void park(Operation operation, IntrusiveQueue<Operation> chain) {
        operation.unlink();
        chain.add(operation);
        track(operation);
    }

    /** Returns the id by which the peer may name an operation, until it completes or is {@linkplain #forget forgotten}. */
    public long publish(Operation operation) {
        if (operation.id == 0) {
            track(operation);
            if (publishedCount == publishedIds.length) {
                dropStaleIds();
            }
            operation.id = hub.requests.add(operation);
            publishedIds[publishedCount++] = operation.id;
        }
        return operation.id;
    }

    private void dropStaleIds() {
        int kept = 0;
        for (int index = 0; index < publishedCount; index++) {
            if (hub.requests.get(publishedIds[index]) != null) {
                publishedIds[kept++] = publishedIds[index];
            }
        }
        publishedCount = kept;
        if (kept >= publishedIds.length / 2) {
            publishedIds = Arrays.copyOf(publishedIds, Math.max(8, 2 * publishedIds.length));
        }
    }

    public void forget(Operation operation) {
        if (operation.id != 0) {
            hub.requests.remove(operation.id);
            operation.id = 0;
        }
    }

    /** Returns the operation that the peer names, or null if it has none here by that id. */
    public @Nullable Operation find(long requestId) {
        Operation operation = hub.requests.get(requestId);
        return operation != null && operation.trackedBy == this ? operation : null;
    }

    /** Returns the operation that the peer names, which must be in the given stage. */
    public Operation expect(long requestId, int stage) {
        Operation operation = find(requestId);
        if (operation == null || operation.stage != stage) {
            throw unexpectedAnswer(requestId);
        }
        return operation;
    }

    public static MalformedException unexpectedAnswer(long requestId) {
        return new MalformedException("no request 0x" + Long.toHexString(requestId) + " waits for this answer");
    }

    private void track(Operation operation) {
        if (operation.trackedBy == null) {
            operation.trackedBy = this;
            unfinished++;
            if (operation.isOutgoing()) {
                unfinishedSends++;
                pendingBytes += operation.payload.length();
            }
        }
    }

    void untrack(Operation operation) {
        operation.unlink();
        forget(operation);
        operation.trackedBy = null;
        if (operation.sender != null) {
            operation.sender = null;
        }
        if (operation.isOutgoing()) {
            unfinishedSends--;
            pendingBytes -= operation.payload.length();
        }
        if (--unfinished == 0 && released && !ended) {
            hub.callbacks.defer(supervisor::onIdle);
        }
    }

    public void onDisconnect(Consumer<Status> handler) {
        failureHandler = handler;
        if (ended) {
            reportFailure();
        }
    }

    private void reportFailure() {
        hub.callbacks.defer(() -> {
            Consumer<Status> handler = failureHandler;
            failureHandler = null;
            if (handler != null && !failureReported && !released) {
                failureReported = true;
                handler.accept(status);
            }
        });
    }

    /** Tells whether a user has been given its endpoint. */
    public boolean hasEndpoint() {
        return endpoint != null;
    }

    public Endpoint endpoint() {
        if (endpoint == null) {
            endpoint = hub.owner.newEndpoint(this);
        }
        return endpoint;
    }

    @Nullable
    Endpoint knownEndpoint() {
        return isAnonymous() ? null : endpoint();
    }

    /** Tells whether all that was sent is known to have arrived, for a link that has ended. */
    public boolean hasDeliveredAll() {
        return connected && !lostSends && flushes.coverEverything();
    }

    public Status status() {
        return status;
    }

    public boolean isWeft() {
        return weft;
    }

    /** Tells whether the peer has shown each of these {@link Feature} bits. */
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

    /** Tells whether it stands for a lane whose peer has not said who it is. */
    public boolean isAnonymous() {
        return supervisor == Supervisor.NONE;
    }

    public int unfinished() {
        return unfinished;
    }

    public long pendingBytes() {
        return pendingBytes;
    }
}
