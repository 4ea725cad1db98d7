package org.openucx.jucx.ucp;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxParams;

/** How a {@link UcpListener} is made. It needs both an address and a handler. */
public class UcpListenerParams extends UcxParams {
    @Nullable
    UcpListenerConnectionHandler handler;

    private @Nullable InetSocketAddress address;

    /** Starts with nothing set. */
    public UcpListenerParams() {}

    @Override
    public UcpListenerParams clear() {
        super.clear();
        handler = null;
        address = null;
        return this;
    }

    /** Sets where to listen; port 0 picks a free one. */
    public UcpListenerParams setSockAddr(InetSocketAddress sockAddr) {
        address = sockAddr;
        return this;
    }

    /** Returns what was set. */
    public @Nullable InetSocketAddress getSockAddr() {
        return address;
    }

    /** Sets the handler for connection requests. */
    public UcpListenerParams setConnectionHandler(UcpListenerConnectionHandler handler) {
        this.handler = handler;
        return this;
    }
}
