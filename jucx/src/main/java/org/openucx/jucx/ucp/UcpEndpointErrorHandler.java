package org.openucx.jucx.ucp;

/** Handles the end of a connection. */
public interface UcpEndpointErrorHandler {
    /** Runs once when the peer closes or the connection fails, with UCX's code and text. */
    void onError(UcpEndpoint ep, int status, String errorMsg) throws Exception;
}
