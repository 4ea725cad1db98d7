package dev.weft;

import dev.weft.internal.wireup.SocketListener;
import java.net.InetSocketAddress;

/**
 * A listening socket. Any thread may ask for its address; closing it is a call on its worker, which serves one thread
 * at a time.
 */
public sealed interface Listener extends AutoCloseable permits SocketListener {
    /** Returns the bound address, with the real port. */
    InetSocketAddress address();

    /** Stops listening, and rejects the requests not yet answered. Accepted endpoints go on. */
    @Override
    void close();
}
