package org.openucx.jucx.ucp;

/** Handles a listener's connection requests. */
public interface UcpListenerConnectionHandler {
    /** Takes a request, to accept with {@link UcpEndpointParams#setConnectionRequest} or to reject, now or later. */
    void onConnectionRequest(UcpConnectionRequest connectionRequest);
}
