package dev.weft.internal.session;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.wire.CreditFrame;

/** Counts the bytes that this worker holds for one peer: unreceived messages, unread stream bytes and unsent answers. A Weft peer is kept within bounds by {@link Grants}, a native one by {@link #admit}. */
public final class Account {
    /** About what an ended session keeps on the heap, for as long as anything that its peer left refers to it. */
    private static final long ENDED_SESSION_COST = 4096;

    private final Session session;
    private final Budget budget;
    private long limit = Long.MAX_VALUE / 4;
    private long held;
    private long owed;
    private long unreadStreamBytes;
    private long messageCost;
    private boolean endCharged;
    private boolean readerWaiting;
    private boolean paused;

    Account(Session session) {
        this.session = session;
        budget = session.worker.budget;
    }

    public void limitTo(long bytes) {
        limit = Math.min(limit, bytes);
    }

    /**
     * Decides whether something more from the peer may be held. A native peer's lane pauses once it has its share, unless a
     * local request may depend on what follows; then it is read on up to its {@linkplain Budget#nativeShare larger share}.
     *
     * @return false if the frame must be refused; the lane is resumed when that changes
     * @throws WeftException past the larger share
     */
    public boolean admit(LaneReceiver receiver, long cost) {
        if (session.isWeft() || hasRoom(cost)) {
            return true;
        }
        // An endpoint's own limit is ordinary back pressure, and not worth a warning.
        if (held <= limit / 2) {
            budget.reportLimit();
        }
        if (!isAwaited()) {
            receiver.refusedCost = cost;
            paused = true;
            budget.pause(receiver);
            return false;
        }
        admitOrFail(cost);
        return true;
    }

    /** As {@link #admit}, for a frame that cannot be left in the lane. */
    public void admitOrFail(long cost) {
        if (!session.isWeft() && held + cost > budget.nativeShare(held)) {
            throw new WeftException(Status.LIMIT_EXCEEDED.withDetail("a native peer sent more than its share of "
                    + Keys.RECEIVE_BUDGET.name() + " (" + budget.limit
                    + " bytes), and its lane could not be paused; receive sooner, or raise it"));
        }
    }

    /** As {@link #admit}, for a frame that needs an answer. It is always admitted if no earlier answer is waiting to be sent. */
    public boolean admitRequest(LaneReceiver receiver) {
        return owed == 0 || admit(receiver, CreditFrame.BASE_COST);
    }

    boolean mayResume(long cost) {
        paused = !hasRoom(cost) && !isAwaited();
        return !paused;
    }

    /** Tells whether the peer has to wait until more of its data has been received. */
    public boolean isFull() {
        return paused || session.grants.isHeldBack();
    }

    private boolean hasRoom(long cost) {
        return held + cost <= budget.share(held) && (held == 0 || held + cost <= limit);
    }

    /** Tells whether a local operation may depend on a frame that is still to come on the peer's lane. */
    private boolean isAwaited() {
        ReceiveDemand demand = session.worker.demand;
        return hasWaitingOperation()
                || demand.awaitsMessage()
                || (session.isAnonymous() && demand.awaitsWireup())
                || isAwaitedByOthers();
    }

    private boolean hasWaitingOperation() {
        return session.operations.count() > 0 || readerWaiting;
    }

    /** Says whether a stream receive waits for the peer. */
    public void setReaderWaiting(boolean waiting) {
        readerWaiting = waiting;
    }

    boolean isReaderWaiting() {
        return readerWaiting;
    }

    /**
     * A multiplexed lane also carries what the sessions of all native peers wait for, and an anonymous one may be one of a
     * native peer's {@link Rails}.
     */
    private boolean isAwaitedByOthers() {
        boolean multiplexed = session.lanes.isMultiplexed();
        if (!multiplexed && !session.isAnonymous()) {
            return false;
        }
        for (int slot = 0; slot < session.worker.sessions.slots(); slot++) {
            Session other = session.worker.sessions.at(slot);
            if (other != null
                    && !other.isWeft()
                    && other.account.hasWaitingOperation()
                    && (multiplexed || other.lanes.mayLackRail())) {
                return true;
            }
        }
        return false;
    }

    public void hold(long cost) {
        held += cost;
        budget.addHeld(cost);
    }

    /** Charges for a session that has ended, until all that its peer left has been received. */
    void onEnded() {
        if (held > 0) {
            endCharged = true;
            budget.addHeld(ENDED_SESSION_COST);
        }
    }

    public void release(long cost) {
        if (cost == 0) {
            return;
        }
        hold(-cost);
        session.grants.reconsider();
        if (endCharged && held == 0) {
            endCharged = false;
            budget.addHeld(-ENDED_SESSION_COST);
        }
    }

    /** Releases the last bytes of a session that has ended and is gone. */
    public static void releaseUnreachable(Budget budget, long held) {
        budget.addHeld(-held - ENDED_SESSION_COST);
    }

    private void change(long cost) {
        if (cost > 0) {
            hold(cost);
        } else {
            release(-cost);
        }
    }

    /** Counts a tagged message that waits for its receive; negative once it is gone. */
    public void holdMessage(long cost) {
        messageCost += cost;
        change(cost);
    }

    /** Counts answers that wait to be sent; negative once they have gone. */
    public void owe(long cost) {
        owed += cost;
        change(cost);
    }

    /** Counts stream bytes that wait; negative once they are gone. */
    public void holdStream(long bytes) {
        unreadStreamBytes += bytes;
        change(bytes);
    }

    long limit() {
        return limit;
    }

    public long held() {
        return held;
    }

    public long unreadStreamBytes() {
        return unreadStreamBytes;
    }

    /** Returns the part of what is held that only a receive can free. */
    long unreceived() {
        return messageCost + unreadStreamBytes;
    }
}
