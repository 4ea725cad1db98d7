package dev.weft.internal.session;

/** What became of an operation's step in the send queue. */
public enum Flow {
    /** There is no room or no credit; the session is woken when that changes. */
    BLOCKED,

    /** It has taken a step, and has more to take. */
    MORE,

    /** The operation has left the queue: it has completed, or waits elsewhere. */
    DONE
}
