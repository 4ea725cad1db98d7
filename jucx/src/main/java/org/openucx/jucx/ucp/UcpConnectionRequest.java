package org.openucx.jucx.ucp;

import dev.weft.ConnectionRequest;
import java.net.InetSocketAddress;
import org.openucx.jucx.UcxNativeStruct;

/** A client waiting at a listener. Any worker may accept it. */
public class UcpConnectionRequest extends UcxNativeStruct {
    final ConnectionRequest request;

    UcpConnectionRequest(ConnectionRequest request) {
        this.request = request;
        setNativeId(Ids.next());
    }

    /** Returns the client's socket address. */
    public InetSocketAddress getClientAddress() {
        return request.remoteAddress();
    }

    /** Returns the id that the client sent, or 0. */
    public long getClientId() {
        return request.clientId();
    }

    /** Rejects the client; its endpoint fails with {@code UCS_ERR_REJECTED}. */
    public void reject() {
        request.reject();
    }
}
