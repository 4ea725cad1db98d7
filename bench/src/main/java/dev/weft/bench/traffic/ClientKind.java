package dev.weft.bench.traffic;

/** How a server treats a client. */
public enum ClientKind {
    /** Its messages are checked, and the flagged ones answered. */
    HEALTHY,

    /** Its bytes are read and dropped. */
    IDLE,

    /** Nothing of its is read, and it is sent more than it takes. */
    STALLED
}
