package dev.weft.internal.session;

import dev.weft.Status;

/** What decides a link's fate when its lanes or its peer go: the connection that it belongs to. */
public interface Supervisor {
    /** For a lane whose peer has not said who it is. */
    Supervisor NONE = (link, _, reason) -> link.end(reason);

    /** One of the link's lanes has closed, and has left {@link Link#inlets()}. */
    void onLaneClosed(Link link, Inlet inlet, Status reason);

    /** The last unfinished operation of a link that is closing has completed. This runs as a callback. */
    default void onIdle() {}

    /** The link has ended, and its operations have completed. */
    default void onEnded(Status reason) {}
}
