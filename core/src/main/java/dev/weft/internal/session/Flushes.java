package dev.weft.internal.session;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.wire.MalformedException;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A link's flushes and fences, and the count of remote accesses that they wait for. A flush notes how far the link had
 * got when its turn came, so later operations cannot delay it.
 */
public final class Flushes {
    private static final Sender FLUSH = (link, operation) -> link.flushes.start(operation);
    private static final Sender FENCE = (link, operation) -> link.flushes.pass(operation);

    private final Link link;

    /** Started flushes. Each keeps the writes in {@code expected}, the fetches in {@code sequence} and the frames in {@code remoteId}. */
    private final IntrusiveQueue<Operation> started = new IntrusiveQueue<>();

    /** Gets and fetching atomics, in the order of their {@code sequence}. */
    private final IntrusiveQueue<Operation> fetches = new IntrusiveQueue<>();

    private long fetchesIssued;
    private long writesIssued;
    private long writesAnswered;
    private long framesFlushed;
    private @Nullable Status unreportedRefusal;

    Flushes(Link link) {
        this.link = link;
    }

    /** Flushes every endpoint that is in use, and completes the operation with the first error. */
    public static void flushAll(Hub hub, Operation whole) {
        whole.stage = Stage.RUNNING;
        whole.expected = 1;
        whole.spoil(hub.losses.report());
        for (int slot = 0; slot < hub.links.slots(); slot++) {
            Link link = hub.links.at(slot);
            if (link != null && link.hasEndpoint() && !(link.isReleased() && link.flushes.isSettled())) {
                Operation part = hub.beginInternal(OperationKind.FLUSH, link);
                part.parent = whole;
                whole.expected++;
                link.flushes.flushEvenIfClosing(part);
            }
        }
        whole.completePart();
    }

    public static void fenceAll(Hub hub) {
        for (int slot = 0; slot < hub.links.slots(); slot++) {
            Link link = hub.links.at(slot);
            if (link != null && !link.isAnonymous()) {
                link.flushes.fence();
            }
        }
    }

    public void flush(Operation operation) {
        link.outlet.submit(operation, FLUSH);
    }

    /** Flushes a link that has not ended, even if it takes no new operations. */
    public void flushEvenIfClosing(Operation operation) {
        if (link.isReleased()) {
            link.outlet.enqueue(operation, FLUSH);
        } else {
            flush(operation);
        }
    }

    public void fence() {
        VarHandle.fullFence();
        if (link.refusal() == null && !(link.outlet.isClear() && isOrdered())) {
            link.outlet.enqueue(link.hub.beginInternal(OperationKind.FLUSH, link), FENCE);
        }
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
            blame(outcome);
        }
        onAnswer();
    }

    /** Makes a get or a fetching atomic wait for its answer, after which {@link #onAnswer()} is due. */
    public Flow awaitFetch(Operation operation) {
        operation.sequence = ++fetchesIssued;
        operation.stage = Stage.FETCHING;
        link.park(operation, fetches);
        return Flow.DONE;
    }

    public void onAnswer() {
        review();
        if (isOrdered()) {
            link.outlet.wake();
        }
    }

    /** Completes the flushes that have nothing left to wait for. */
    void review() {
        for (Operation flush = started.first(); flush != null && isCovered(flush); flush = started.first()) {
            framesFlushed = Math.max(framesFlushed, flush.remoteId);
            flush.complete();
        }
    }

    void abort(Status reason) {
        Link.failAll(fetches, reason);
        Link.failAll(started, reason);
    }

    boolean coverEverything() {
        return framesFlushed == link.outlet.framesSent() && unreportedRefusal == null;
    }

    /** Takes a closing peer's word for how many frames it has read, which is as good as a flush if that is all. */
    public void onPeerHasRead(long frameCount) {
        if (link.outlet.isReadAfter(frameCount) && writesAnswered == writesIssued) {
            framesFlushed = link.outlet.framesSent();
        }
    }

    private boolean isSettled() {
        return link.unfinished() == 0 && coverEverything();
    }

    private Flow start(Operation flush) {
        if (link.outlet.isBehindStream(flush)) {
            return link.outlet.waitWithStream(flush, FLUSH);
        }
        if (link.outlet.isTransferringSends()) {
            return Flow.BLOCKED;
        }
        // Direct puts are plain stores, which must be visible before the flush is.
        VarHandle.fullFence();
        Lane lane = link.outlet.lane();
        flush.stage = Stage.RUNNING;
        flush.position = lane.position();
        flush.expected = writesIssued;
        flush.sequence = fetchesIssued;
        flush.remoteId = link.outlet.framesSent();
        if (unreportedRefusal != null) {
            flush.spoil(unreportedRefusal);
            unreportedRefusal = null;
        }
        link.park(flush, started);
        if (lane.confirmed() < flush.position) {
            lane.confirm();
        }
        review();
        return Flow.DONE;
    }

    private boolean isCovered(Operation flush) {
        Operation oldestFetch = fetches.first();
        return writesAnswered >= flush.expected
                && (oldestFetch == null || oldestFetch.sequence > flush.sequence)
                && link.outlet.lane().confirmed() >= flush.position;
    }

    private Flow pass(Operation fence) {
        if (!isOrdered()) {
            return Flow.BLOCKED;
        }
        fence.complete();
        return Flow.DONE;
    }

    /**
     * Tells whether nothing new could overtake an earlier access. The peer serves writes in the lane's order, so only a
     * direct access could pass one; but it reads for a get bit by bit.
     */
    private boolean isOrdered() {
        return fetches.isEmpty() && (writesAnswered == writesIssued || !allowsDirectAccess());
    }

    private boolean allowsDirectAccess() {
        return link.outlet.peerProcess() != 0 || link.outlet.lane().remoteMemory() != null;
    }

    /** Hands the refusal of the write just answered to the first flush that covers it. */
    private void blame(Status refusal) {
        for (Operation flush = started.first(); flush != null; flush = started.after(flush)) {
            if (flush.expected >= writesAnswered) {
                flush.spoil(refusal);
                return;
            }
        }
        if (unreportedRefusal == null) {
            unreportedRefusal = refusal;
        }
    }
}
