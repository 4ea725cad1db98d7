package org.openucx.jucx.ucp;

import org.jspecify.annotations.Nullable;

/** Handles the active messages of one id. */
public interface UcpAmRecvCallback {
    /**
     * Takes a message. Its header is valid until this returns.
     *
     * @param replyEp null unless the sender set {@code UCP_AM_SEND_FLAG_REPLY}
     * @return {@code UCS_INPROGRESS} to keep the data, until it is received or closed; otherwise {@code UCS_OK}, or an
     *     error with which to end the send of data that was not fetched
     */
    int onReceive(long headerAddress, long headerSize, UcpAmData amData, @Nullable UcpEndpoint replyEp);
}
