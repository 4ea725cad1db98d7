package dev.weft.internal.session;

/** The sending half of a protocol. */
public interface Sender {
    /** Sends at most one frame of an operation. */
    Flow advance(Link link, Operation operation);
}
