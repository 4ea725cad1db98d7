package org.openucx.jucx.ucp;

/** Hears of a listener's clients. */
public interface UcpListenerConnectionHandler {
    /** Takes a request, to accept with {@link UcpEndpointParams#setConnectionRequest} or to reject, now or later. */
    void onConnectionRequest(UcpConnectionRequest connectionRequest);
}
