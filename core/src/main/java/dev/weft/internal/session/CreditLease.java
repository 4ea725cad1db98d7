package dev.weft.internal.session;

import dev.weft.internal.util.QueueNode;
import dev.weft.internal.wire.Feature;

/**
 * The part of one peer's unspent credit that the {@link Budget} counts as if it were held already. A sender gives up
 * credit that it does not use (see {@link Credit}), so once too little has arrived in a period, it is no longer counted.
 */
final class CreditLease extends QueueNode {
    private final Session session;
    private final Budget budget;
    private long promised;
    private long arrivedAtCheck;

    // The range of total cost that has lapsed, as far as this side can tell, and that the peer has not returned yet.
    private long lapsedFrom;
    private long lapsedUntil;

    CreditLease(Session session) {
        this.session = session;
        budget = session.worker.budget;
    }

    long promised() {
        return promised;
    }

    /** Counts the unspent credit above the floor. The floor is left out, so that idle peers change nobody's share. */
    void promise(long unspent) {
        long counted = Math.max(0, unspent - Budget.FLOOR);
        long change = counted - promised;
        promised = counted;
        budget.addPromised(change);
        if (counted == 0) {
            unlink();
        } else if (!isLinked() && session.has(Feature.FAIR_SHARES)) {
            // The first check comes after less than a whole period, and so must pass.
            arrivedAtCheck = -Credit.STEP;
            budget.watch(this);
        }
    }

    void check() {
        Grants grants = session.grants;
        long arrived = grants.arrived();
        // A sender that waits for a grant uses it however late it reads it.
        if (arrived - arrivedAtCheck < Credit.STEP && !grants.isSilentSinceRequest()) {
            promise(0);
            lapsedFrom = arrived < lapsedUntil ? lapsedFrom : arrived + Credit.STEP + Budget.FLOOR;
            lapsedUntil = grants.granted();
            grants.reviewWithinStep();
        }
        arrivedAtCheck = arrived;
    }

    /** Tells whether a frame that brings the total cost to this has used lapsed credit. */
    boolean isLapsed(long arrived) {
        return arrived > lapsedFrom && arrived <= lapsedUntil;
    }

    boolean hasLapsedBeyond(long arrived) {
        return arrived < lapsedUntil;
    }

    void onReturned() {
        lapsedUntil = 0;
    }
}
