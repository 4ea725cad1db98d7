package dev.weft.internal.session;

import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;

/**
 * What a session may still send before its peer {@linkplain Grants grants} more. A native peer sets no limit.
 *
 * <p>Granted credit is made available in steps. If a step is not used up in time, the rest of the grant lapses. The
 * peer can tell that from the frames that arrive, so it can give the credit to others even while this process is frozen.
 */
public final class Credit {
    /** How a message may be sent. */
    public enum Admission {
        EAGER,
        RENDEZVOUS,

        /** The peer has been asked for credit, and its answer wakes the session. */
        WAIT
    }

    /** Large enough that the clock is rarely read, and small enough that the peer need not count it. */
    static final long STEP = 64 * 1024;

    static final long LAPSE_NANOS = 500_000_000;

    private final Session session;
    /** The total cost that the peer has granted so far. */
    private long limit = Long.MAX_VALUE;

    /** What is left of the current step. A frame that costs more than a step makes it negative until the next draw. */
    private long available = Long.MAX_VALUE;

    /** The granted credit beyond the current step. */
    private long undrawn;

    private long lastDraw;
    /** The highest cost of a message that the peer takes eagerly. */
    private long ceiling = Long.MAX_VALUE;

    private int flags;
    private int returns;

    // The costs that have been asked for since the last grant, or 0.
    private long asked;
    private long askedForStream;
    private long askedAboveCeiling;

    /** The cost that the peer has refused to take eagerly since the last rendezvous, or 0. */
    private long refused;

    Credit(Session session) {
        this.session = session;
    }

    void enable() {
        available -= limit;
        limit = 0;
    }

    /** Tells whether the peer has no room for tagged messages, so that they stay here until it asks for them. */
    public boolean isHeldBack() {
        return (flags & CreditFrame.HELD_BACK) != 0;
    }

    /** Decides how a message of this cost is sent. This is the one rule for all eager messages that the peer may hold. */
    public Admission admit(long cost) {
        return admitsAtOnce(cost) ? Admission.EAGER : admitSlowly(cost);
    }

    /** The usual case of {@link #admit}, for a fast path: a call to the rest would cost it registers even when not taken. */
    public boolean admitsAtOnce(long cost) {
        return cost <= available && cost <= ceiling;
    }

    private Admission admitSlowly(long cost) {
        if (cost <= ceiling) {
            return acquire(cost) ? Admission.EAGER : Admission.WAIT;
        }
        if (cost == refused || isHeldBack() || !session.has(Feature.FAIR_SHARES)) {
            return Admission.RENDEZVOUS;
        }
        // The ceiling may date from a shortage that is over, so the peer is asked before it is believed.
        askedAboveCeiling = cost;
        askOnce(cost);
        return Admission.WAIT;
    }

    public void onAnnounced() {
        refused = 0;
    }

    /** Draws the next step if another message of this cost would have to. Just after a send, that adds to nobody's latency. */
    public void prepareFor(long cost) {
        if (cost > available) {
            draw();
        }
    }

    /** Tells whether there is credit for a frame. If not, it asks the peer, whose answer wakes the session. */
    public boolean acquire(long cost) {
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
    public long acquireStream(long least, long most) {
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
        if (limit == 0 || !session.has(Feature.FAIR_SHARES)) {
            return available;
        }
        long now = session.worker.loop.nanoTime();
        if (now - lastDraw > LAPSE_NANOS && !isAsking()) {
            lapse();
        }
        lastDraw = now;
        long left = available + undrawn;
        available = Math.min(left, STEP);
        undrawn = left - available;
        return left;
    }

    /** Gives back all but the floor. Grants that are on their way lapse too, since the peer has stopped counting them. */
    private void lapse() {
        long lapsed = Math.max(0, available + undrawn - Math.max(available, Budget.FLOOR));
        undrawn -= lapsed;
        limit -= lapsed;
        returns++;
        CreditFrame.writeReturn(session.priorityFrames.begin(FrameId.CREDIT_RETURN, CreditFrame.RETURN_LENGTH), limit);
        session.priorityFrames.commitDeferred();
    }

    boolean isAsking() {
        return asked != 0 || askedForStream != 0;
    }

    private void ask(long cost, boolean forStream) {
        session.traffic.countCreditStall();
        long body = session.priorityFrames.begin(FrameId.CREDIT_REQUEST, CreditFrame.REQUEST_LENGTH);
        CreditFrame.writeRequest(body, cost, forStream);
        session.priorityFrames.commit();
    }

    public void onGrant(long body, int length) {
        long newLimit = CreditFrame.readLimit(body, length);
        if (!session.has(Feature.FAIR_SHARES)) {
            available += raiseLimit(newLimit);
        } else {
            flags = CreditFrame.readFlags(body, length);
            if (isAsking() || limit == 0) {
                lastDraw = session.worker.loop.nanoTime();
            }
            if (CreditFrame.returns(body) == returns) {
                undrawn += raiseLimit(newLimit);
            }
        }
        ceiling = CreditFrame.maxEagerCost(body);
        if (askedAboveCeiling > ceiling) {
            refused = askedAboveCeiling;
        }
        askedAboveCeiling = 0;
        asked = 0;
        askedForStream = 0;
        session.sendQueue.wake();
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
