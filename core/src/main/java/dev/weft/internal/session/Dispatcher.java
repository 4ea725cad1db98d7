package dev.weft.internal.session;

import dev.weft.internal.util.IntrusiveQueue;

/**
 * Shares sending fairly: each link with a backlog gets a turn of a few frames, in rotation. A link that is blocked leaves
 * the rotation until something wakes it.
 */
public final class Dispatcher {
    private final Hub hub;
    private final IntrusiveQueue<Outlet> runnable = new IntrusiveQueue<>();
    private final IntrusiveQueue<Outlet> round = new IntrusiveQueue<>();

    Dispatcher(Hub hub) {
        this.hub = hub;
    }

    void schedule(Outlet outlet) {
        hub.choresDue = true;
        if (!outlet.isLinked()) {
            runnable.add(outlet);
        }
    }

    public boolean isEmpty() {
        return runnable.isEmpty();
    }

    /** Gives every runnable link one turn, and returns zero if none could send. */
    public int run() {
        int sent = 0;
        round.takeAll(runnable);
        for (Outlet outlet = round.poll(); outlet != null; outlet = round.poll()) {
            sent += outlet.takeTurn();
        }
        return sent;
    }
}
