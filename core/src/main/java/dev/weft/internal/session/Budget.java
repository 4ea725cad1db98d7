package dev.weft.internal.session;

import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Settings;
import dev.weft.internal.util.IntrusiveQueue;
import org.jspecify.annotations.Nullable;

/**
 * Bounds what all peers together can make one worker hold, and shares that out. A peer's share is a fraction of what the
 * others leave, so there is something left for the next one. What departed peers left behind counts like the rest.
 */
public final class Budget {
    /** What each peer may hold while the budget lasts. It covers the dearest frame that cannot be announced instead. */
    static final long FLOOR = 16 * 1024;

    /** Twice the time after which a sender gives up its credit, which leaves room for frames under way. */
    private static final long SWEEP_NANOS = 2 * Credit.LAPSE_NANOS;

    private static final int PAUSED_LANES_PER_ROUND = 8;

    public final long limit;

    private final Hub hub;
    private final @Nullable ProcessAllowance allowance;
    private final IntrusiveQueue<Grants> heldBack = new IntrusiveQueue<>();
    private final IntrusiveQueue<Grants> due = new IntrusiveQueue<>();
    private final IntrusiveQueue<Grants.Lease> leases = new IntrusiveQueue<>();
    private final IntrusiveQueue<Inlet> paused = new IntrusiveQueue<>();
    private final Runnable sweep = this::sweep;
    private long held;
    private long promised;

    /** When less than this is committed, the peers that are held back get another look. */
    private long reviewBelow = Long.MIN_VALUE;

    private boolean sweeping;
    private boolean reported;

    Budget(Hub hub, Settings settings) {
        this.hub = hub;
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
    long share(long own) {
        long share = share(limit, leftTo(own));
        return allowance == null ? share : Math.min(share, share(ProcessAllowance.LIMIT, allowance.free() + own));
    }

    /**
     * The first half goes in large parts, so that one peer can have a deep backlog. The rest goes in small ones, so that
     * dozens of floods still leave windows of megabytes. The last eighth goes only as floors.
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
    boolean hasFloorLeft() {
        return share(0) >= FLOOR;
    }

    /** Tells whether far more is held than peers that keep the rules bring about. */
    boolean isOverrun() {
        return held > limit + limit / 4 || (allowance != null && allowance.free() < -ProcessAllowance.LIMIT / 4);
    }

    private long leftTo(long own) {
        return limit - held - promised + own;
    }

    void addHeld(long cost) {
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
        hub.choresDue = true;
    }

    private void reviewHeldBack() {
        reviewBelow = Long.MIN_VALUE;
        due.takeAll(heldBack);
        hub.choresDue = true;
    }

    void watch(Grants.Lease lease) {
        leases.add(lease);
        startSweeping();
    }

    private void startSweeping() {
        if (!sweeping) {
            sweeping = true;
            hub.owner.loop().schedule(SWEEP_NANOS, sweep);
        }
    }

    private void sweep() {
        sweeping = false;
        for (Grants.Lease lease = leases.first(), next; lease != null; lease = next) {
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

    void pause(Inlet inlet) {
        if (!inlet.isLinked()) {
            paused.add(inlet);
            hub.choresDue = true;
        }
    }

    public boolean mayHoldBack(Link link) {
        for (Inlet inlet = paused.first(); inlet != null; inlet = paused.after(inlet)) {
            if (inlet.link() == link || inlet.link().isAnonymous()) {
                return true;
            }
        }
        return false;
    }

    /** Tells whether a review would have nothing to look at. */
    public boolean isCalm() {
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
        Inlet firstKept = null;
        for (int left = PAUSED_LANES_PER_ROUND; everyLane || left > 0; left--) {
            Inlet inlet = paused.first();
            if (inlet == null || inlet == firstKept) {
                break;
            }
            inlet.unlink();
            if (inlet.link().account.mayResume(inlet.refusedCost)) {
                inlet.lane.resume();
                released++;
            } else {
                paused.add(inlet);
                firstKept = firstKept == null ? inlet : firstKept;
            }
        }
        return released;
    }

    void reportLimit() {
        if (!reported) {
            reported = true;
            String name = Keys.RECEIVE_BUDGET.name();
            hub.log.warn("a peer's unreceived data has filled its share of " + name + " (" + limit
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
