package dev.weft.internal.link;

import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;

/** What a link may still send before its peer {@linkplain Grants grants} more. A native peer sets no limit. */
public final class Credit {
    private final Link link;
    private long limit = Long.MAX_VALUE;
    private long available = Long.MAX_VALUE;
    private long ceiling = Long.MAX_VALUE;

    /** The cost that has been asked for since the last grant, or 0. */
    private long asked;

    Credit(Link link) {
        this.link = link;
    }

    void meter() {
        available -= limit;
        limit = 0;
    }

    public long available() {
        return available;
    }

    /** Tells whether the peer would hold a message of this cost, or wants it announced. */
    public boolean allowsEager(long cost) {
        return cost <= ceiling;
    }

    /** Tells whether a message of this cost may go eagerly right now. */
    public boolean coversEager(long cost) {
        return cost <= available && cost <= ceiling;
    }

    /** Tells whether there is credit for a frame. If not, it asks the peer, whose answer wakes the link. */
    public boolean secure(long cost, boolean forStream) {
        if (cost <= available) {
            return true;
        }
        ask(cost, forStream);
        return false;
    }

    private void ask(long cost, boolean forStream) {
        long request = forStream ? -cost : cost;
        if (asked != request) {
            asked = request;
            link.traffic.creditStalls++;
            long body = link.replies.begin(FrameId.CREDIT_REQUEST, CreditFrame.REQUEST_LENGTH);
            CreditFrame.writeRequest(body, cost, forStream);
            link.replies.commit();
        }
    }

    public void spend(long cost) {
        available -= cost;
    }

    public void onGrant(long body, int length) {
        long newLimit = CreditFrame.readLimit(body, length);
        if (newLimit < limit) {
            throw new MalformedException("the peer lowered its credit from " + limit + " to " + newLimit);
        }
        available += newLimit - limit;
        limit = newLimit;
        ceiling = CreditFrame.ceiling(body);
        asked = 0;
        link.outlet.wake();
    }
}
