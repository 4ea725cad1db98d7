package dev.weft.internal.session;

/** Where an {@link Operation} is. They are numbers, because storing an enum costs a collector's barrier. */
public final class Stage {
    public static final int DONE = 0;

    /** Being started, or in the pending queue with nothing sent. */
    public static final int UNSENT = 1;

    /** Under way, and beyond cancelling. */
    public static final int RUNNING = 2;

    /** A tagged receive that has not matched. */
    public static final int POSTED = 3;

    /** A stream receive that waits for bytes. */
    public static final int READING = 4;

    /** A rendezvous send that waits for its receiver. */
    public static final int ANNOUNCED = 5;

    /** An announced send that a peer of release 1 has been asked to forget. */
    public static final int WITHDRAWN = 6;

    /** A synchronous send, all sent, that waits for its match. */
    public static final int UNMATCHED = 7;

    /** A rendezvous receive, a get or a fetching atomic that waits for its data. */
    public static final int FETCHING = 8;

    /** A tagged send that stays here until its peer has room for it, or takes it. */
    public static final int WITHHELD = 9;

    /** A receive that has read its message from the sender's memory, and waits for the sender's confirmation. */
    public static final int CONFIRMING = 10;

    /** Finished, but for its callback. */
    static final int REPORTING = 11;

    private Stage() {}
}
