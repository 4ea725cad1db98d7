package dev.weft.internal.session;

import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Log;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.request.Requests;
import dev.weft.internal.util.IntrusiveQueue;
import org.jspecify.annotations.Nullable;

/**
 * Bounds what all peers together can make one worker hold, and shares that out. A peer's share is a fraction of what the
 * others leave, so there is something left for the next one. What departed peers left behind counts like the rest.
 */
public final class Budget {
    /** What each peer may hold while the budget lasts. It covers the costliest frame that cannot be sent by rendezvous instead. */
    static final long FLOOR = 16 * 1024;

    /** Twice the time after which a sender gives up its credit, which leaves room for frames under way. */
    private static final long SWEEP_NANOS = 2 * Credit.LAPSE_NANOS;

    private static final int PAUSED_LANES_PER_ROUND = 8;

    public final long limit;

    private final Requests requests;
    private final EventLoop loop;
    private final Log log;
    private final @Nullable ProcessAllowance allowance;
    private final IntrusiveQueue<Grants> heldBack = new IntrusiveQueue<>();
    private final IntrusiveQueue<Grants> due = new IntrusiveQueue<>();
    private final IntrusiveQueue<CreditLease> leases = new IntrusiveQueue<>();
    private final IntrusiveQueue<LaneReceiver> paused = new IntrusiveQueue<>();
    private final Runnable sweep = this::sweep;
    private long held;
    private long promised;

    /** Once the held and promised bytes fall below this, the peers that are held back are reviewed. */
    private long reviewBelow = Long.MIN_VALUE;

    private boolean sweeping;
    private boolean reported;

    Budget(Requests requests, EventLoop loop, Settings settings) {
        this.requests = requests;
        this.loop = loop;
        log = settings.log();
        boolean chosen = settings.config().given().containsKey(Keys.RECEIVE_BUDGET.name());
        allowance = chosen ? null : new ProcessAllowance();
        limit = Math.min(settings.get(Keys.RECEIVE_BUDGET), chosen ? Long.MAX_VALUE / 8 : ProcessAllowance.LIMIT);
    }

    public long held() {
        return held;
    }

    /** Returns the credit that is counted as if it were held already. */
    public long promised() {
        return promised;
    }

    /** Returns how much a peer may hold and be promised, if this much of what is committed is its own. */
    public long share(long own) {
        long share = share(limit, leftTo(own));
        return allowance == null ? share : Math.min(share, share(ProcessAllowance.LIMIT, allowance.free() + own));
    }

    /**
     * The first half of the budget is shared in large parts, so that a lone peer can have a deep backlog. The rest is shared
     * in small parts, so that dozens of flooding peers still leave windows of megabytes. The last eighth is kept for floors.
     */
    private static long share(long whole, long left) {
        long backlog = (left - whole / 2) / 4 * 3;
        long window = (left - whole / 8) / 16;
        return Math.max(Math.max(backlog, window), Math.clamp(left, 0, FLOOR));
    }

    /** Returns how much a native peer may hold before it is disconnected. That is more, since it cannot be held back. */
    long nativeShare(long own) {
        long left = allowance == null ? leftTo(own) : Math.min(leftTo(own), allowance.free() + own);
        return Math.max(share(own), (left - limit / 4) / 4 * 3);
    }

    /** Tells whether there is room for another floor. */
    public boolean hasFloorLeft() {
        return share(0) >= FLOOR;
    }

    /** Tells whether far more is held than peers that follow the protocol could cause. */
    boolean isOverrun() {
        return held > limit + limit / 4 || (allowance != null && allowance.free() < -ProcessAllowance.LIMIT / 4);
    }

    private long leftTo(long own) {
        return limit - held - promised + own;
    }

    public void addHeld(long cost) {
        held += cost;
        onChanged();
    }

    void addPromised(long cost) {
        promised += cost;
        onChanged();
    }

    private void onChanged() {
        if (allowance != null) {
            allowance.use(held + promised);
        }
        if (held + promised < reviewBelow) {
            reviewHeldBack();
        }
    }

    /** Has a peer that is held back reviewed once the others have freed a good deal. Until then it costs nothing. */
    void awaitRoom(Grants grants) {
        grants.unlink();
        heldBack.add(grants);
        reviewBelow = Math.max(reviewBelow, held + promised - Math.max(FLOOR / 4, leftTo(0) / 8));
        if (allowance != null) {
            startSweeping();
        }
    }

    void reviewSoon(Grants grants) {
        grants.unlink();
        due.add(grants);
        requests.signalWork();
    }

    private void reviewHeldBack() {
        reviewBelow = Long.MIN_VALUE;
        due.takeAll(heldBack);
        requests.signalWork();
    }

    void watch(CreditLease lease) {
        leases.add(lease);
        startSweeping();
    }

    private void startSweeping() {
        if (!sweeping) {
            sweeping = true;
            loop.schedule(SWEEP_NANOS, sweep);
        }
    }

    private void sweep() {
        sweeping = false;
        for (CreditLease lease = leases.first(), next; lease != null; lease = next) {
            next = leases.after(lease);
            lease.check();
        }
        if (allowance != null) {
            // Another worker may have freed a part of the allowance, which nothing else would tell this one.
            reviewHeldBack();
        }
        if (!leases.isEmpty()) {
            startSweeping();
        }
    }

    void pause(LaneReceiver receiver) {
        if (!receiver.isLinked()) {
            paused.add(receiver);
            requests.signalWork();
        }
    }

    boolean hasPausedLane() {
        return !paused.isEmpty();
    }

    /** Tells whether a paused lane may hold frames of this session. */
    public boolean mayHoldBack(Session session) {
        for (LaneReceiver receiver = paused.first(); receiver != null; receiver = paused.after(receiver)) {
            if (receiver.session() == session || receiver.session().isAnonymous()) {
                return true;
            }
        }
        return false;
    }

    /** Tells whether a review would have nothing to look at. */
    public boolean hasNothingToReview() {
        return due.isEmpty() && paused.isEmpty();
    }

    /**
     * Lets the peers go on that can, and returns how many those were.
     *
     * @param everyLane whether to look at all paused lanes, as before sleeping, or only at the next few
     */
    public int review(boolean everyLane) {
        int released = 0;
        for (Grants grants = due.poll(); grants != null; grants = due.poll()) {
            released += grants.review() ? 1 : 0;
        }
        LaneReceiver firstKept = null;
        for (int left = PAUSED_LANES_PER_ROUND; everyLane || left > 0; left--) {
            LaneReceiver receiver = paused.first();
            if (receiver == null || receiver == firstKept) {
                break;
            }
            receiver.unlink();
            if (receiver.session().account.mayResume(receiver.refusedCost)) {
                receiver.lane.resume();
                released++;
            } else {
                paused.add(receiver);
                firstKept = firstKept == null ? receiver : firstKept;
            }
        }
        return released;
    }

    void reportLimit() {
        if (!reported) {
            reported = true;
            String name = Keys.RECEIVE_BUDGET.name();
            log.warn("a peer's unreceived data has filled its share of " + name + " (" + limit
                    + " bytes), so its sends wait until more is received");
            Events.limitReached(name, limit);
        }
    }

    /** Gives back this worker's part of the process's allowance. */
    public void close() {
        if (allowance != null) {
            allowance.close();
        }
    }
}
