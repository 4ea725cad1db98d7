package dev.weft.internal.transport;

import dev.weft.WeftException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes and accepts {@link ControlConnection}s, as UCX's connection manager does. */
public interface ConnectionManager {
    /** A bound socket. */
    interface ListenSocket {
        InetSocketAddress address();

        void close();
    }

    /**
     * Listens on exactly this address. The acceptor must bind each connection at once.
     *
     * @throws WeftException if it cannot be bound
     */
    ListenSocket listen(InetSocketAddress address, Consumer<ControlConnection> acceptor);

    /**
     * Starts a connection, which the caller must bind at once.
     *
     * @param source the local address to bind, or null for the system's choice
     * @throws WeftException if it fails at once
     */
    ControlConnection connect(InetSocketAddress address, @Nullable InetSocketAddress source);

    default ControlConnection connect(InetSocketAddress address) {
        return connect(address, null);
    }

    /**
     * Prepares a data lane, for a native peer, on the local address of a control connection.
     *
     * @throws WeftException if the settings forbid data there, or no port can be opened
     */
    SocketPairing pair(InetAddress local);

    /** Returns why the settings forbid data on the local address of a control connection, or null if they allow it. */
    @Nullable
    String whyExcluded(InetAddress local);

    /** Frees what remains, without reporting any event. */
    void close();
}
