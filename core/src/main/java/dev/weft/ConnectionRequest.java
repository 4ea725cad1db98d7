package dev.weft;

import dev.weft.internal.connect.WaitingClient;
import java.net.InetSocketAddress;

/**
 * A client waiting at a listener. Any thread may answer it, once, with {@link Worker#accept} or {@link #reject()}. Left
 * unanswered for {@code WEFT_CONNECT_TIMEOUT}, it is rejected.
 */
public sealed interface ConnectionRequest permits WaitingClient {
    /** Returns the client's socket address. */
    InetSocketAddress remoteAddress();

    /** Returns the id that the client chose to show, or 0. */
    long clientId();

    /** Turns the client away; its endpoint fails with {@link Status#REJECTED}. It does nothing if already answered. */
    void reject();
}
