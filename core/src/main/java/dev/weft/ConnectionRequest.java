package dev.weft;

import dev.weft.internal.wireup.WaitingClient;
import java.net.InetSocketAddress;

/**
 * A client waiting at a listener, to be answered once. Any thread may read it and {@linkplain #reject() reject} it;
 * {@link Worker#accept} is a call on the accepting worker, and needs that worker's turn. It is rejected if the
 * listener's handler throws before it has answered, or after {@code WEFT_CONNECT_TIMEOUT}.
 */
public sealed interface ConnectionRequest permits WaitingClient {
    /** Returns the client's socket address. */
    InetSocketAddress remoteAddress();

    /** Returns the id that the client chose to show, or 0. */
    long clientId();

    /** Turns the client away; its endpoint fails with {@link Status#REJECTED}. It does nothing if already answered. */
    void reject();
}
