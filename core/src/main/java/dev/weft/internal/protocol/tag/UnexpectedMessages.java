package dev.weft.internal.protocol.tag;

import dev.weft.internal.session.Session;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait for a receive. Once a program has looked for one peer's, each peer's are also kept apart, so that the
 * others' cost such a search nothing.
 */
final class UnexpectedMessages {
    /** A message's place among its peer's. */
    static final class PeerEntry extends TagQueue.Entry {
        final IncomingMessage message;

        PeerEntry(IncomingMessage message) {
            this.message = message;
        }
    }

    private final long seed;
    private final TagQueue<IncomingMessage> all;

    /** It has a session that has ended for as long as that has left messages. */
    private @Nullable Map<Session, TagQueue<PeerEntry>> byPeer;

    UnexpectedMessages(long seed) {
        this.seed = seed;
        all = new TagQueue<>(seed);
    }

    int count() {
        return all.count();
    }

    void add(IncomingMessage message) {
        all.add(message);
        if (byPeer != null) {
            addToPeer(byPeer, message);
        }
    }

    private void addToPeer(Map<Session, TagQueue<PeerEntry>> queues, IncomingMessage message) {
        if (message.peerEntry == null) {
            message.peerEntry = new PeerEntry(message);
        }
        message.peerEntry.tag = message.tag;
        TagQueue<PeerEntry> queue = queues.get(message.session());
        if (queue == null) {
            queue = new TagQueue<>(seed);
            queues.put(message.session(), queue);
        }
        queue.add(message.peerEntry);
    }

    void remove(IncomingMessage message) {
        all.remove(message);
        if (byPeer != null) {
            Session session = message.session();
            Objects.requireNonNull(byPeer.get(session)).remove(Objects.requireNonNull(message.peerEntry));
            if (session.isEnded()) {
                onEnded(session);
            }
        }
    }

    void onEnded(Session session) {
        if (byPeer != null) {
            byPeer.computeIfPresent(session, (_, queue) -> queue.count() == 0 ? null : queue);
        }
    }

    /** Returns the earliest message that matches, from one peer or from any. */
    @Nullable
    IncomingMessage find(@Nullable Session from, long tag, long mask) {
        if (from == null) {
            return all.find(tag, mask);
        }
        if (byPeer == null) {
            Map<Session, TagQueue<PeerEntry>> queues = new HashMap<>();
            all.forEach(message -> addToPeer(queues, message));
            byPeer = queues;
        }
        TagQueue<PeerEntry> queue = byPeer.get(from);
        PeerEntry entry = queue == null ? null : queue.find(tag, mask);
        return entry == null ? null : entry.message;
    }

    /** Tells whether a message from this peer may match. It never makes the peers be kept apart. */
    boolean mayHave(Session from, long tag, long mask) {
        return find(byPeer == null ? null : from, tag, mask) != null;
    }
}
