package dev.weft.internal.session;

/** What the protocols need to hear of every session of a worker. */
public interface SessionListener {
    /** Lets the protocols drop what they hold for a session whose operations have all completed. */
    void onEnded(Session session);

    /** Says that a peer is {@linkplain Grants#isHeldBack() held back} from now on, or no longer. */
    void onHeldBackChanged(Session session);

    /** Says that the wire-up has ended, so that it is known whether the peer is Weft. */
    void onConnected(Session session);
}
