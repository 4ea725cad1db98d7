package dev.weft.internal.session;

/** Tells what a worker waits for that could arrive on any lane, since pausing such a lane might then deadlock. */
public interface ReceiveDemand {
    /** Tells whether a tagged receive, or a probe, waits for a message. */
    boolean awaitsMessage();

    /** Tells whether an operation waits for a native peer's wire-up, which may come on any anonymous lane. */
    boolean awaitsWireup();
}
