package dev.weft.internal.session;

import dev.weft.Status;

/** The connection that sets a session up, and decides what the loss of a lane means for it. */
public interface SessionOwner {
    /** One of the session's lanes has closed, and has left its {@link LaneSet}. */
    void onLaneClosed(LaneReceiver receiver, Status reason);

    /** The last unfinished operation of a session that is closing has completed. This runs as a callback. */
    void onIdle();

    /** The session has ended, and its operations have completed. */
    void onEnded(Status reason);

    /** Names the peer in messages. */
    String peerName();
}
