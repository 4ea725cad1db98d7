package dev.weft.internal.session;

import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;

/**
 * What a link may still send before its peer {@linkplain Grants grants} more. A native peer sets no limit.
 *
 * <p>Credit is drawn in steps, and lapses if a step lasts too long. The peer can tell that from what arrives, so it gets
 * the credit back without this side's help, even while this process is frozen.
 */
public final class Credit {
    /** Large enough that the clock is rarely read, and small enough that the peer need not count it. */
    static final long STEP = 64 * 1024;

    static final long LAPSE_NANOS = 500_000_000;

    private final Link link;
    private long limit = Long.MAX_VALUE;

    /** What has been drawn. A frame that is dearer than a step makes it negative until the next draw. */
    private long available = Long.MAX_VALUE;

    private long undrawn;
    private long lastDraw;
    private long ceiling = Long.MAX_VALUE;
    private int flags;
    private int returns;

    // The costs that have been asked for since the last grant, or 0.
    private long asked;
    private long askedForStream;
    private long askedAboveCeiling;

    /** The cost that the peer has found too high since the last announcement, or 0. */
    private long refused;

    Credit(Link link) {
        this.link = link;
    }

    void meter() {
        available -= limit;
        limit = 0;
    }

    /** Tells whether the peer has no room for tagged messages, so that they stay here until it asks for them. */
    public boolean isHeldBack() {
        return (flags & CreditFrame.HELD_BACK) != 0;
    }

    /** Tells whether the peer may hold a message of this cost, or wants it announced. */
    public boolean allowsEager(long cost) {
        return cost <= ceiling || (cost != refused && !isHeldBack() && link.has(Feature.FAIR_SHARES));
    }

    /** As {@link #secure}, for an eager message. The ceiling may date from a shortage, so one above it is asked for. */
    public boolean secureEager(long cost) {
        if (cost <= ceiling) {
            return secure(cost);
        }
        askedAboveCeiling = cost;
        askOnce(cost);
        return false;
    }

    public void onAnnounced() {
        refused = 0;
    }

    /** Tells whether a message of this cost may go eagerly right now. */
    public boolean coversEager(long cost) {
        return cost <= available && cost <= ceiling;
    }

    /** Draws now if another message of this cost would have to. It is for after a send, when nobody waits for this side. */
    public void prepareFor(long cost) {
        if (cost > available) {
            draw();
        }
    }

    /** Tells whether there is credit for a frame. If not, it asks the peer, whose answer wakes the link. */
    public boolean secure(long cost) {
        if (cost <= available || cost <= draw()) {
            return true;
        }
        askOnce(cost);
        return false;
    }

    private void askOnce(long cost) {
        if (asked != cost) {
            asked = cost;
            ask(cost, false);
        }
    }

    /** Returns how many of these stream bytes may be sent. If that is less than the least, it asks and returns 0. */
    public long secureStream(long least, long most) {
        if (!isHeldBack() || (flags & CreditFrame.STREAM_OPEN) != 0) {
            long covered = most <= available ? most : Math.min(most, draw());
            if (covered >= least) {
                return covered;
            }
        }
        if (askedForStream != least) {
            askedForStream = least;
            ask(least, true);
        }
        return 0;
    }

    public void spend(long cost) {
        available -= cost;
    }

    /** Draws the next step, and returns all the credit that is left. */
    private long draw() {
        if (limit == 0 || !link.has(Feature.FAIR_SHARES)) {
            return available;
        }
        long now = link.hub.owner.loop().nanoTime();
        if (now - lastDraw > LAPSE_NANOS && !isAsking()) {
            lapse();
        }
        lastDraw = now;
        long left = available + undrawn;
        available = Math.min(left, STEP);
        undrawn = left - available;
        return left;
    }

    /** It also gives up the grants that are on their way, which the peer has stopped counting as well. */
    private void lapse() {
        long lapsed = Math.max(0, available + undrawn - Math.max(available, Budget.FLOOR));
        undrawn -= lapsed;
        limit -= lapsed;
        returns++;
        CreditFrame.writeReturn(link.replies.begin(FrameId.CREDIT_RETURN, CreditFrame.RETURN_LENGTH), limit);
        link.replies.commitDeferred();
    }

    private boolean isAsking() {
        return asked != 0 || askedForStream != 0;
    }

    private void ask(long cost, boolean forStream) {
        link.traffic.creditStalls++;
        long body = link.replies.begin(FrameId.CREDIT_REQUEST, CreditFrame.REQUEST_LENGTH);
        CreditFrame.writeRequest(body, cost, forStream);
        link.replies.commit();
    }

    public void onGrant(long body, int length) {
        long newLimit = CreditFrame.readLimit(body, length);
        if (!link.has(Feature.FAIR_SHARES)) {
            available += raiseLimit(newLimit);
        } else {
            flags = CreditFrame.readFlags(body, length);
            if (isAsking() || limit == 0) {
                lastDraw = link.hub.owner.loop().nanoTime();
            }
            if (CreditFrame.returns(body) == returns) {
                undrawn += raiseLimit(newLimit);
            }
        }
        ceiling = CreditFrame.ceiling(body);
        if (askedAboveCeiling > ceiling) {
            refused = askedAboveCeiling;
        }
        askedAboveCeiling = 0;
        asked = 0;
        askedForStream = 0;
        link.outlet.wake();
    }

    private long raiseLimit(long newLimit) {
        if (newLimit < limit) {
            throw new MalformedException("the peer lowered its credit from " + limit + " to " + newLimit);
        }
        long more = newLimit - limit;
        limit = newLimit;
        return more;
    }
}
