package dev.weft.internal.session;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A worker's sessions as other threads may see them. It is locked only as a session begins or ends, and for a copy. */
public final class PublishedSessions {
    /** The open sessions and the traffic of the ended ones, at one moment, so that none is counted twice or not at all. */
    public record Copy(List<Session> sessions, Traffic past) {}

    private final Set<Session> sessions = new LinkedHashSet<>();
    private final Traffic past = new Traffic();

    synchronized void add(Session session) {
        sessions.add(session);
    }

    synchronized void remove(Session session) {
        sessions.remove(session);
        past.add(session.traffic);
    }

    public synchronized Copy copy() {
        Traffic traffic = new Traffic();
        traffic.add(past);
        return new Copy(List.copyOf(sessions), traffic);
    }
}
