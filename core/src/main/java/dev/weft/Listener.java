package dev.weft;

import java.net.InetSocketAddress;

/** A listening socket. */
public interface Listener extends AutoCloseable {
    /** Returns the bound address, with the real port. */
    InetSocketAddress address();

    /** Stops listening, and rejects the requests not yet answered. Accepted endpoints go on. */
    @Override
    void close();
}
