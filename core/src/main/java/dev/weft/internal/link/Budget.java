package dev.weft.internal.link;

import dev.weft.internal.config.Keys;

/** Bounds what all peers together can make one worker hold. Each peer's share is its {@link Account}. */
public final class Budget {
    public final long hardLimit;

    /** The rest is kept for announcements, and for native peers that a request waits on. */
    final long softLimit;

    private final Hub hub;
    private final Chain<Grants> watched = new Chain<>();
    private final Chain<Inlet> paused = new Chain<>();
    private long held;
    private long promised;
    private boolean reported;

    Budget(Hub hub, long limit) {
        this.hub = hub;
        hardLimit = Math.min(limit, Long.MAX_VALUE / 8);
        softLimit = hardLimit - hardLimit / 4;
    }

    public long held() {
        return held;
    }

    long promised() {
        return promised;
    }

    long committed() {
        return held + promised;
    }

    void addHeld(long cost) {
        held += cost;
    }

    void addPromised(long cost) {
        promised += cost;
    }

    void watch(Grants grants) {
        if (!grants.isLinked()) {
            watched.add(grants);
            hub.choresDue = true;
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

    /** Tells whether no peer is being held back. */
    public boolean isCalm() {
        return watched.isEmpty() && paused.isEmpty();
    }

    /** Lets the peers go on that can, and returns how many those were. */
    public int review() {
        int released = 0;
        for (Grants grants = watched.first(), next; grants != null; grants = next) {
            next = watched.after(grants);
            released += grants.review() ? 1 : 0;
        }
        for (Inlet inlet = paused.first(), next; inlet != null; inlet = next) {
            next = paused.after(inlet);
            if (inlet.link().account.mayResume(inlet.refusedCost)) {
                inlet.unlink();
                inlet.lane.resume();
                released++;
            }
        }
        return released;
    }

    void reportLimit() {
        if (!reported) {
            reported = true;
            String name = Keys.RECEIVE_BUDGET.name();
            hub.log.warn("unreceived data is filling " + name + " (" + hardLimit + " bytes), so senders are held back;"
                    + " a receive that waits for a later message may need it raised");
            Events.limitReached(name, hardLimit);
        }
    }
}
