package dev.weft.internal.link;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.wire.CreditFrame;

/** What one peer makes this worker hold. A Weft peer is kept within bounds by {@link Grants}, a native one by {@link #admit}. */
public final class Account {
    private final Link link;
    private final Budget budget;
    private long limit = Long.MAX_VALUE / 4;
    private long held;
    private long owed;
    private long unreadStreamBytes;

    Account(Link link) {
        this.link = link;
        budget = link.hub.budget;
    }

    public void limitTo(long bytes) {
        limit = Math.min(limit, bytes);
    }

    /**
     * Decides whether something more from the peer may be held. A native peer's lane pauses at the soft limit, unless a
     * local request may depend on what follows; then it is read on up to the hard limit.
     *
     * @return false if the frame must be refused; the lane is resumed when that changes
     * @throws WeftException at the hard limit
     */
    public boolean admit(Inlet inlet, long cost) {
        if (link.isWeft() || hasSoftRoom(cost)) {
            return true;
        }
        reportLimit();
        if (!isAwaited()) {
            inlet.refusedCost = cost;
            budget.pause(inlet);
            return false;
        }
        admitOrFail(cost);
        return true;
    }

    /** As {@link #admit}, for what cannot wait in the lane. */
    public void admitOrFail(long cost) {
        if (!link.isWeft() && budget.held() + cost > budget.hardLimit && (held > 0 || cost > Grants.SMALL_WINDOW)) {
            throw new WeftException(Status.LIMIT_EXCEEDED.withDetail("a native peer sent more than "
                    + Keys.RECEIVE_BUDGET.name() + " (" + budget.hardLimit
                    + " bytes) can hold, and its lane could not be paused; receive sooner, or raise it"));
        }
    }

    /** Decides whether a frame that will be answered may be served, while earlier answers are waiting. */
    public boolean admitQuestion(Inlet inlet) {
        return owed == 0 || admit(inlet, CreditFrame.BASE_COST);
    }

    boolean mayResume(long cost) {
        return hasSoftRoom(cost) || isAwaited();
    }

    private boolean hasSoftRoom(long cost) {
        return budget.held() + cost <= budget.softLimit && (held == 0 || held + cost <= limit);
    }

    private boolean isAwaited() {
        Owner owner = link.hub.owner;
        return link.unfinished() > 0
                || link.readerWaits
                || owner.awaitsMessage()
                || (link.isAnonymous() && owner.awaitsIntroduction())
                || isAwaitedByOthers();
    }

    /** A shared lane also carries what the links of all native peers wait for. */
    private boolean isAwaitedByOthers() {
        if (link.inlets().isEmpty() || !link.inlets().getFirst().lane.isShared()) {
            return false;
        }
        for (int slot = 0; slot < link.hub.links.slots(); slot++) {
            Link other = link.hub.links.at(slot);
            if (other != null && !other.isWeft() && (other.unfinished() > 0 || other.readerWaits)) {
                return true;
            }
        }
        return false;
    }

    public void hold(long cost) {
        held += cost;
        budget.addHeld(cost);
    }

    public void release(long cost) {
        hold(-cost);
    }

    /** Counts answers that wait to be sent; negative once they have gone. */
    public void owe(long cost) {
        owed += cost;
        hold(cost);
    }

    /** Counts stream bytes that wait; negative once they are gone. */
    public void holdStream(long bytes) {
        unreadStreamBytes += bytes;
        hold(bytes);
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

    /** An endpoint's own limit is ordinary back pressure, and not worth a warning. */
    void reportLimit() {
        if (held <= limit / 2) {
            budget.reportLimit();
        }
    }
}
