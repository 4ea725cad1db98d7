package dev.weft.simulation;

import java.util.Map;

/** What the peers of one worker may make it hold, as the manual states it, computed from the worker's counts. */
record Shares(long budget, long held, long promised) {
    /** How far a peer can pass its share, with credit that it had before the others came. */
    static final long EXCESS = 80 * 1024;

    private static final long FLOOR = 16 * 1024;

    static Shares of(SimulatedProcess receiver) {
        Map<String, Long> counts = receiver.worker.statistics();
        return new Shares(counts.get("budgetBytes"), counts.get("heldBytes"), counts.get("promisedBytes"));
    }

    /** Returns what holding a message costs. */
    static long cost(long length) {
        return 256 + length + length / 8;
    }

    /**
     * Returns the share that is certain for a peer which holds this much. Room is noticed only in steps of an eighth.
     */
    long least(long own) {
        long free = budget - held - promised;
        return share(free - Math.max(FLOOR / 4, free / 8) + own);
    }

    /** Returns the most that a peer without recent credit can come to hold, while nothing of the others is received. */
    long most(long own) {
        return Math.max(own, share(budget - held + own)) + EXCESS;
    }

    private long share(long left) {
        return Math.max(Math.max((left - budget / 2) * 3 / 4, (left - budget / 8) / 16), Math.clamp(left, 0, FLOOR));
    }
}
