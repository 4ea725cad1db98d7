package dev.weft.internal.session;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.wire.MalformedException;
import java.lang.invoke.VarHandle;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A session's flushes and fences, and the counts of the remote accesses that they wait for. */
public final class Flushes {
    /** Blocks the operations behind it until none of them could overtake an access before it. */
    private static final class Fence extends Operation {
        Fence(DefaultRequest request) {
            super(request);
        }

        @Override
        protected Flow advance(Session session) {
            if (!session.flushes.isOrdered()) {
                return Flow.BLOCKED;
            }
            complete();
            return Flow.DONE;
        }
    }

    private final Session session;
    private final IntrusiveQueue<Flush> started = new IntrusiveQueue<>();

    /** The unanswered gets and fetching atomics, in the order of their numbers. */
    private final IntrusiveQueue<Operation> fetches = new IntrusiveQueue<>();

    private long fetchesIssued;
    private long writesIssued;
    private long writesAnswered;
    private long framesFlushed;
    private boolean fenced;

    /** Why the peer refused a write that no flush covers yet. */
    private @Nullable Status unreportedRefusal;

    Flushes(Session session) {
        this.session = session;
    }

    public static void fenceAll(WorkerState worker) {
        for (int slot = 0; slot < worker.sessions.slots(); slot++) {
            Session session = worker.sessions.at(slot);
            if (session != null && !session.isAnonymous()) {
                session.flushes.fence();
            }
        }
    }

    /** Starts a flush on an idle request. */
    public void flush(DefaultRequest request) {
        session.sendQueue.submit(Flush.begin(request, session, null));
    }

    /** As {@link #flush}, for a session that has not ended but may take no new operations. */
    public void flushEvenIfClosing(DefaultRequest request) {
        submitEvenIfClosing(Flush.begin(request, session, null));
    }

    void submitEvenIfClosing(Flush flush) {
        if (session.isReleased()) {
            session.sendQueue.enqueue(flush);
        } else {
            session.sendQueue.submit(flush);
        }
    }

    public void fence() {
        fenced = true;
        VarHandle.fullFence();
        if (session.refusal() == null && !(session.sendQueue.canSendNow() && isOrdered())) {
            DefaultRequest request = session.worker.requests.takeInternal();
            Fence known = request.reuseState(Fence.class);
            Operation fence = known != null ? known : request.addState(new Fence(request));
            fence.begin(OperationKind.FLUSH, session, 0);
            session.sendQueue.enqueue(fence);
        }
    }

    /** Tells whether the user has ever asked for an order among accesses. */
    public boolean hasFenced() {
        return fenced;
    }

    /** Counts a put or a plain atomic that the peer will answer. */
    public void onWriteIssued() {
        writesIssued++;
    }

    public void onWriteAnswered(Status outcome) {
        if (writesAnswered == writesIssued) {
            throw new MalformedException("the peer answered a put that was never sent");
        }
        writesAnswered++;
        if (!outcome.isOk()) {
            reportRefusal(outcome, writesAnswered, Long.MIN_VALUE);
        }
        onAnswer();
    }

    /** Takes the refusal of an RDMA write that was sent at this position of the lane. */
    void onDeviceRefusal(long position, Status reason) {
        reportRefusal(reason, 0, position);
    }

    /** Makes a get or a fetching atomic wait for its answer. {@link #onAnswer()} must follow its completion. */
    public Flow awaitFetch(Operation operation) {
        operation.fetchNumber = ++fetchesIssued;
        operation.started = true;
        session.operations.moveTo(fetches, operation);
        return Flow.DONE;
    }

    public void onAnswer() {
        review();
        if (isOrdered()) {
            session.sendQueue.wake();
        }
    }

    /** Completes the flushes that have nothing left to wait for. */
    void review() {
        for (Flush flush = started.first(); flush != null && isCovered(flush); flush = started.first()) {
            framesFlushed = Math.max(framesFlushed, flush.frames);
            flush.complete();
        }
    }

    void abort(Status reason) {
        PendingOperations.failAll(fetches, reason);
        PendingOperations.failAll(started, reason);
    }

    void showFirst(BiConsumer<@Nullable Operation, @Nullable String> viewer) {
        viewer.accept(fetches.first(), null);
        viewer.accept(started.first(), null);
    }

    boolean coverEverything() {
        return framesFlushed == session.sendQueue.framesSent() && unreportedRefusal == null;
    }

    /** Takes the number of frames that a closing peer has read. If that is all of them, it is as good as a flush. */
    public void onPeerHasRead(long frameCount) {
        if (session.sendQueue.isReadAfter(frameCount) && writesAnswered == writesIssued) {
            framesFlushed = session.sendQueue.framesSent();
        }
    }

    boolean isSettled() {
        return session.operations.count() == 0 && coverEverything();
    }

    Flow start(Flush flush) {
        SendQueue sendQueue = session.sendQueue;
        if (sendQueue.isBehindStream(flush)) {
            return sendQueue.waitWithStream(flush);
        }
        if (sendQueue.isTransferringSends()) {
            return Flow.BLOCKED;
        }
        // Puts to mapped memory are plain stores, which must be visible before the flush completes.
        VarHandle.fullFence();
        Lane lane = sendQueue.lane();
        session.lanes.pinSendLane();
        flush.started = true;
        flush.position = lane.position();
        flush.writes = writesIssued;
        flush.fetches = fetchesIssued;
        flush.frames = sendQueue.framesSent();
        if (unreportedRefusal != null) {
            flush.recordError(unreportedRefusal);
            unreportedRefusal = null;
        }
        session.operations.moveTo(started, flush);
        if (lane.confirmed() < flush.position) {
            lane.confirm();
        }
        review();
        return Flow.DONE;
    }

    private boolean isCovered(Flush flush) {
        Operation oldestFetch = fetches.first();
        return writesAnswered >= flush.writes
                && (oldestFetch == null || oldestFetch.fetchNumber > flush.fetches)
                && session.sendQueue.lane().confirmed() >= flush.position;
    }

    /**
     * Tells whether nothing new could overtake an earlier access. The peer serves writes in the lane's order, so only an
     * access that bypasses its worker could pass one. But it answers a get in fragments, between which it serves writes.
     */
    private boolean isOrdered() {
        return fetches.isEmpty() && (writesAnswered == writesIssued || !allowsDirectAccess());
    }

    private boolean allowsDirectAccess() {
        return session.lanes.sharedMemory() != null || session.lanes.remoteMemory() != null;
    }

    /** Hands a refusal to the first flush that covers this many answered writes, and this position. */
    private void reportRefusal(Status refusal, long writes, long position) {
        for (Flush flush = started.first(); flush != null; flush = started.after(flush)) {
            if (flush.writes >= writes && flush.position > position) {
                flush.recordError(refusal);
                return;
            }
        }
        if (unreportedRefusal == null) {
            unreportedRefusal = refusal;
        }
    }
}
