package dev.weft.internal.worker;

import dev.weft.internal.session.Session;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The connections that a worker has accepted from listeners, which are those that a drain ends. */
public final class Clients {
    private final Engine engine;
    private final Set<Session> sessions = new LinkedHashSet<>();
    private volatile int count;

    Clients(Engine engine) {
        this.engine = engine;
    }

    void add(Session session) {
        session.markAccepted();
        if (!session.isEnded()) {
            sessions.add(session);
            count = sessions.size();
        }
    }

    void onEnded(Session session) {
        sessions.remove(session);
        count = sessions.size();
    }

    /** It is the only method that any thread may call. */
    public int count() {
        return count;
    }

    /** Asks each to finish its work and close. */
    public void announceDrain() {
        List.copyOf(sessions).forEach(session -> session.drain.announce());
    }

    /** Tells whether all have gone, and nothing that they have sent is still to be received or being worked on here. */
    public boolean isDrained() {
        if (!sessions.isEmpty()) {
            return false;
        }
        List<Session> others = engine.state.published.copy().sessions();
        return engine.state.budget.held()
                        == others.stream()
                                .mapToLong(other -> other.account.held())
                                .sum()
                && others.stream().allMatch(other -> other.operations.count() == 0);
    }

    /** Stops handling the active messages of those that are left, and closes them gracefully. */
    public void finishDrain() {
        for (Session session : List.copyOf(sessions)) {
            session.drain.finish();
            session.exposeEndpoint().close();
        }
    }
}
