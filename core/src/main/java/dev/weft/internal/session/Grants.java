package dev.weft.internal.session;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.util.QueueNode;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;

/**
 * The {@link Credit} that one Weft peer is granted from its share of the {@link Budget}.
 *
 * <p>While there is room, credit is topped up before it runs out, in a window that grows with the peer's speed. A peer
 * that asks for more than its share allows is <em>held back</em> until a quarter of the share is free again. Meanwhile it
 * gets a little credit on request, for what need not be held for long.
 */
public final class Grants extends QueueNode {
    private static final long LARGEST_WINDOW = 8L << 20;

    /** A window doubles if half of it is used within this time, and halves if that takes eight times as long. */
    private static final long BUSY_NANOS = 20_000_000;

    /** Watches credit that is counted against the budget, and stops counting it once the peer must have given it up. */
    final class Lease extends QueueNode {
        private long arrivedAtCheck;

        private void start() {
            // The first check comes after less than a whole period.
            arrivedAtCheck = -Credit.STEP;
            budget.watch(this);
        }

        void check() {
            // A sender that waits for a grant uses it however late it reads it.
            if (arrived - arrivedAtCheck < Credit.STEP && arrived != arrivedAtRequest) {
                promise(0);
                lapsedFrom = arrived < lapsedUntil ? lapsedFrom : arrived + Credit.STEP + Budget.FLOOR;
                lapsedUntil = granted;
                reviewAfter = Math.min(reviewAfter, arrived + Credit.STEP);
            }
            arrivedAtCheck = arrived;
        }
    }

    private final Link link;
    private final Budget budget;
    private final Account account;
    private final Lease lease = new Lease();
    private long granted;
    private long arrived;
    private long reviewAfter = Long.MAX_VALUE;

    /** The unspent credit that the budget counts. It is brought up to date only in a review. */
    private long promised;

    private long window = Budget.FLOOR;
    private long lastTopUp;
    private long toldCeiling = -1;
    private int toldFlags;
    private int returns;

    /** Marks the last grant among the link's replies. */
    private long lastGrant;

    // The credit that has lapsed, as far as this side can tell, and that the peer has not returned yet.
    private long lapsedFrom;
    private long lapsedUntil;

    // What the peer has asked for since the last grant, after which it asks again if it has to.
    private long need;
    private long streamNeed;
    private long arrivedAtRequest = -1;

    private boolean heldBack;

    /** The cost that found no room when the peer was held back. */
    private long roomAwaited;

    /** The most that a peer which keeps the rules can come to hold while it is held back. */
    private long heldBackLimit;

    Grants(Link link, Account account) {
        this.link = link;
        this.account = account;
        budget = link.hub.budget;
    }

    void meter() {
        reviewAfter = 0;
    }

    void open() {
        if (link.isWeft()) {
            lastTopUp = link.hub.owner.loop().nanoTime();
            review();
        }
    }

    void close() {
        heldBack = false;
        unlink();
        promise(0);
    }

    public boolean isHeldBack() {
        return heldBack;
    }

    /** Has the peer reviewed in this round if it is held back, because something that it waits for has changed. */
    public void reconsider() {
        if (heldBack) {
            budget.reviewSoon(this);
        }
    }

    /** Notes that a withheld message has gone. It may have been the one that found no room. */
    public void onWithheldGone() {
        roomAwaited = 0;
        reconsider();
    }

    /** Counts a frame against the peer's credit. */
    public void arrive(long cost) {
        arrived += cost;
        if (arrived > reviewAfter) {
            onCreditLow(cost);
        }
    }

    /** Tells whether {@link #arrive} would only count this cost. */
    public boolean isRoutine(long cost) {
        return arrived + cost <= reviewAfter;
    }

    /** Counts a cost that {@link #isRoutine} has just passed. */
    public void arriveRoutinely(long cost) {
        arrived += cost;
    }

    private void onCreditLow(long cost) {
        if (arrived > granted) {
            throw new MalformedException("the peer overspent its credit by " + (arrived - granted) + " bytes");
        }
        // Frames may merely have lain unread, so lapsed credit is honoured for as long as that can be borne.
        if (arrived > lapsedFrom && arrived <= lapsedUntil && budget.isOverrun()) {
            throw new WeftException(Status.LIMIT_EXCEEDED.withDetail(
                    "the peer spent credit that had lapsed, and " + Keys.RECEIVE_BUDGET.name() + " is full"));
        }
        long now = link.hub.owner.loop().nanoTime();
        resizeWindow(
                now - lastTopUp < BUSY_NANOS ? 2 * window : now - lastTopUp < 8 * BUSY_NANOS ? window : window / 2);
        lastTopUp = now;
        // The frame may be about to be held, and so its cost is not free to be granted again.
        account.hold(cost);
        review();
        account.release(cost);
    }

    public void onRequest(long body, int length) {
        long asked = CreditFrame.readNeed(body, length);
        if (CreditFrame.isForStream(body)) {
            streamNeed = Math.min(asked, Budget.FLOOR);
        } else {
            need = asked;
            // The peer waits to hear whether the ceiling still holds. A grant that is yet to leave tells it that too.
            if (asked > toldCeiling && !heldBack && link.replies.hasSent(lastGrant)) {
                toldCeiling = -1;
            }
        }
        arrivedAtRequest = arrived;
        resizeWindow(2 * window);
        review();
        // If the credit covers a need already, a grant is on its way.
        if (need <= granted - arrived) {
            need = 0;
        }
        if (streamNeed <= granted - arrived && !heldBack) {
            streamNeed = 0;
        }
    }

    public void onReturn(long body, int length) {
        long kept = CreditFrame.readKept(body, length);
        if (kept < arrived || kept > granted) {
            throw new MalformedException(
                    "the peer keeps credit up to " + kept + ", which it was not given or has spent");
        }
        granted = kept;
        lapsedUntil = 0;
        returns++;
        window = Budget.FLOOR;
        promise(granted - arrived);
        reviewAfter = heldBack ? granted : arrived;
    }

    /** Grants what can be granted, and returns whether the peer was told anything. */
    boolean review() {
        long unspent = granted - arrived;
        promise(unspent);
        long budgetShare = budget.share(account.held() + promised);
        long share = Math.min(budgetShare, account.limit());
        long room = share - account.held();
        long ceiling = Math.min(Long.highestOneBit(budgetShare), account.limit() / 2);
        // A sender that asks for more has not seen the ceiling yet, and will announce that message instead.
        long largest = Math.max(ceiling, Budget.FLOOR);
        long wanted = Math.max(need <= largest ? need : 0, streamNeed);
        if (heldBack && room >= Math.max(Math.min(roomAwaited, largest), share / 4)) {
            setHeldBack(false);
        }
        if (!heldBack && wanted > unspent && room < Math.max(wanted, Math.min(Budget.FLOOR, share / 4))) {
            holdBack(wanted, unspent, share);
        }
        if (!heldBack) {
            unlink();
            // Credit after a request lapses only once something has arrived, and this peer may have no more to send.
            boolean unasked = wanted == 0 && arrived == arrivedAtRequest;
            return grant(Math.min(room, unasked ? Budget.FLOOR : Math.max(wanted, window)), ceiling, 0);
        }
        // An unread stream gets no more, since it would fill the room that other operations need.
        boolean streamOpen = account.unreadStreamBytes() == 0 && (link.readerWaits || budget.hasFloorLeft());
        boolean goesOn = mayGoOnWhileHeldBack(unspent, share, streamOpen);
        boolean served = goesOn && need > 0 && need == roomAwaited;
        boolean told =
                grant(goesOn ? Budget.FLOOR : 0, 0, CreditFrame.HELD_BACK | (streamOpen ? CreditFrame.STREAM_OPEN : 0));
        budget.awaitRoom(this);
        if (served) {
            // What found no room may go now, and must not keep the peer held back after that.
            onWithheldGone();
        }
        return told;
    }

    private void holdBack(long wanted, long unspent, long share) {
        roomAwaited = wanted;
        // A peer of release 1 goes on announcing its messages, and each of those is held.
        long announcements = link.has(Feature.FAIR_SHARES) ? 0 : share / 3;
        heldBackLimit = account.held() + unspent + announcements + 2 * Budget.FLOOR;
        if (share < account.limit()) {
            budget.reportLimit();
        }
        setHeldBack(true);
    }

    private void setHeldBack(boolean value) {
        heldBack = value;
        link.hub.owner.onHeldBackChanged(link);
    }

    private boolean mayGoOnWhileHeldBack(long unspent, long share, boolean streamOpen) {
        boolean forStream = streamOpen && streamNeed > unspent;
        if (!forStream && (need <= unspent || need > Budget.FLOOR)) {
            return false;
        }
        if (!link.has(Feature.FAIR_SHARES)) {
            return account.held() == 0 || (account.held() <= heldBackLimit && budget.hasFloorLeft());
        }
        long otherBytes = account.held() - account.unreceived();
        long otherLimit = budget.hasFloorLeft() ? Math.max(Budget.FLOOR, share / 8) : Budget.FLOOR;
        return account.unreceived() <= heldBackLimit && (forStream || otherBytes < otherLimit);
    }

    /** Raises the unspent credit to a target, and tells the peer if that or anything else that it waits for is new. */
    private boolean grant(long target, long ceiling, int flags) {
        boolean more = target > granted - arrived;
        if (more) {
            granted = arrived + target;
            promise(target);
        }
        reviewAfter = heldBack ? granted : granted - (granted - arrived) / 2;
        if (arrived < lapsedUntil) {
            reviewAfter = Math.min(reviewAfter, arrived + Credit.STEP);
        }
        int awaited = CreditFrame.HELD_BACK | (streamNeed > 0 ? flags & CreditFrame.STREAM_OPEN : 0);
        if (!more && ceiling == toldCeiling && ((flags ^ toldFlags) & awaited) == 0) {
            return false;
        }
        toldCeiling = ceiling;
        toldFlags = flags;
        need = 0;
        streamNeed = 0;
        boolean flagged = link.has(Feature.FAIR_SHARES);
        long body = link.replies.begin(
                FrameId.CREDIT, flagged ? CreditFrame.FLAGGED_GRANT_LENGTH : CreditFrame.GRANT_LENGTH);
        CreditFrame.writeGrant(body, granted, ceiling);
        if (flagged) {
            CreditFrame.writeFlags(body, flags, returns);
        }
        link.replies.commit();
        lastGrant = link.replies.mark();
        return true;
    }

    private void resizeWindow(long wanted) {
        window = Math.max(Budget.FLOOR, Math.min(wanted, Math.min(LARGEST_WINDOW, budget.limit / 8)));
    }

    /** The floor is not counted, so that the number of idle peers changes nobody's share. */
    private void promise(long unspent) {
        long counted = Math.max(0, unspent - Budget.FLOOR);
        long change = counted - promised;
        promised = counted;
        budget.addPromised(change);
        if (counted == 0) {
            lease.unlink();
        } else if (!lease.isLinked() && link.has(Feature.FAIR_SHARES)) {
            lease.start();
        }
    }
}
