package dev.weft.internal.transport;

import dev.weft.WeftException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Places and takes the calls that start connections through a listener: UCX's connection manager. */
public interface ConnectionManager {
    /** A bound socket. */
    interface ListenSocket {
        InetSocketAddress address();

        void close();
    }

    /**
     * Listens on exactly this address. The acceptor must bind each call at once.
     *
     * @throws WeftException if it cannot be bound
     */
    ListenSocket listen(InetSocketAddress address, Consumer<ControlConnection> acceptor);

    /**
     * Starts a call, to be bound at once.
     *
     * @param source the local address to bind, or null for the system's choice
     * @throws WeftException if it fails at once
     */
    ControlConnection connect(InetSocketAddress address, @Nullable InetSocketAddress source);

    default ControlConnection connect(InetSocketAddress address) {
        return connect(address, null);
    }

    /**
     * Prepares a data lane, for a native peer, on the local address of a call.
     *
     * @throws WeftException if the settings forbid data there, or no port can be opened
     */
    SocketPairing pair(InetAddress local);

    /** Returns why the settings forbid data on the local address of a call, or null if they allow it. */
    @Nullable
    String whyExcluded(InetAddress local);

    /** Frees what remains, without reporting any event. */
    void close();
}
