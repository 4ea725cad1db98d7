package dev.weft;

import dev.weft.internal.wireup.DefaultListener;
import java.net.InetSocketAddress;

/**
 * A listening socket. Any thread may ask for its address. Closing it is a call on its worker, so it must not overlap
 * another thread's use of that worker.
 */
public sealed interface Listener extends AutoCloseable permits DefaultListener {
    /** Returns the bound address, with the real port. */
    InetSocketAddress address();

    /** Stops listening, and rejects the requests not yet answered. Accepted endpoints are not affected. */
    @Override
    void close();
}
