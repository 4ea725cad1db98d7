package dev.weft.internal.session;

/** What became of an attempt to send an operation's next frame. */
public enum Flow {
    /** There is no room or no credit; the session is woken when that changes. */
    BLOCKED,

    /** A frame went, and there are more. */
    MORE,

    /** The operation has left the queue: it has completed, or waits elsewhere. */
    DONE
}
