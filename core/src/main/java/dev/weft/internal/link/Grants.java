package dev.weft.internal.link;

import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;

/**
 * The {@link Credit} that one Weft peer is granted from the {@link Budget}.
 *
 * <p>While there is room, it is topped up before it runs out, in a window that grows with use. Past the soft limit the
 * peer is told to announce its messages, and gets credit only when it asks. Past the hard limit it waits, unless nothing
 * of its is held: so no peer can shut another out.
 */
public final class Grants extends Node {
    /** Covers the dearest frame that cannot be announced instead. */
    static final long SMALL_WINDOW = 16 * 1024;

    private static final long GRANT_WHEN_FULL = 64 * 1024;
    private static final long LARGEST_WINDOW = 8L << 20;

    private final Link link;
    private final Budget budget;
    private final Account account;

    private boolean metered;
    private long granted;
    private long arrived;
    private long reviewAfter = Long.MAX_VALUE;

    /** The unspent credit that the budget knows of. It is brought up to date only in a review. */
    private long promised;

    private long window;
    private long toldCeiling = -1;
    private long need;
    private boolean needIsForStream;

    /** The room that ends the state "full", or 0 outside it. */
    private long roomAwaited;

    Grants(Link link, Account account) {
        this.link = link;
        this.account = account;
        budget = link.hub.budget;
    }

    void meter() {
        metered = true;
        reviewAfter = 0;
    }

    void open() {
        if (metered) {
            review();
        }
    }

    void close() {
        unlink();
        promise(0);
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
        need = 0;
        // The frame may be about to be held, and so its cost is not free to be granted again.
        account.hold(cost);
        review();
        account.release(cost);
    }

    public void onRequest(long body, int length) {
        long asked = CreditFrame.readNeed(body, length);
        // A sender that asks for more has not seen the ceiling yet, and will announce that message instead.
        need = asked <= Math.max(ceiling(), SMALL_WINDOW) ? asked : 0;
        needIsForStream = CreditFrame.isForStream(body);
        review();
    }

    /** Grants what can be granted, and returns whether the peer was told anything. */
    boolean review() {
        long unspent = granted - arrived;
        promise(unspent);
        long others = budget.committed() - unspent;
        long softRoom = Math.min(budget.softLimit - others, account.limit() - account.held());
        long wanted = Math.max(need, Math.min(smallWindow(), ceiling()));
        boolean full = softRoom < Math.max(wanted, roomAwaited);
        long target;
        if (full) {
            roomAwaited = Math.max(wanted, roomAwaited);
            target = grantWhenFull(unspent, Math.min(budget.hardLimit - others, 2 * account.limit() - account.held()));
            account.reportLimit();
            budget.watch(this);
        } else {
            roomAwaited = 0;
            target = Math.min(softRoom, Math.max(need, nextWindow()));
            unlink();
        }
        // The ceiling drops when an endpoint with a receive limit adopts the link, and the sender waits to hear of it.
        long ceiling = full ? 0 : ceiling();
        boolean news = target > unspent || ceiling != toldCeiling;
        toldCeiling = ceiling;
        if (target > unspent) {
            granted += target - unspent;
            promise(target);
        }
        if (promised >= need) {
            need = 0;
        }
        reviewAfter = full ? granted : granted - promised / 2;
        if (news) {
            long body = link.replies.begin(FrameId.CREDIT, CreditFrame.GRANT_LENGTH);
            CreditFrame.writeGrant(body, granted, ceiling);
            link.replies.commit();
        }
        return news;
    }

    private long grantWhenFull(long unspent, long hardRoom) {
        // A stream could fill the reserve that announcements need, so it gets more only once it has been read.
        if (need <= unspent || need > SMALL_WINDOW || (needIsForStream && account.unreadStreamBytes() > 0)) {
            return 0;
        }
        if (hardRoom >= need) {
            return Math.max(need, Math.min(GRANT_WHEN_FULL, hardRoom / 4));
        }
        return account.held() == 0 ? need : 0;
    }

    /** Idle peers keep their credit, so windows grow only while little has been promised. */
    private long nextWindow() {
        long promisedToOthers = budget.promised() - promised;
        if (promisedToOthers < budget.hardLimit / 4) {
            long largest = Math.min(LARGEST_WINDOW, budget.hardLimit / 8);
            window = Math.min(Math.max(2 * window, smallWindow()), largest);
        } else {
            window = promisedToOthers < budget.hardLimit * 3 / 8 ? smallWindow() : 0;
        }
        return window;
    }

    private long ceiling() {
        return Math.min(budget.hardLimit / 4, account.limit() / 2);
    }

    private long smallWindow() {
        return Math.min(SMALL_WINDOW, budget.hardLimit / 16);
    }

    private void promise(long unspent) {
        budget.addPromised(unspent - promised);
        promised = unspent;
    }
}
