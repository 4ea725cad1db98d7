package dev.weft.internal.transport;

import dev.weft.WeftException;
import dev.weft.internal.io.ChannelConnector;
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

    /** As {@link #listen(InetSocketAddress, Consumer)}, on a port that also serves plain TCP. */
    default ListenSocket listen(InetSocketAddress address, Consumer<ControlConnection> acceptor, PlainClients plain) {
        throw new UnsupportedOperationException("this connection manager has no plain sockets");
    }

    /** Starts a TCP connection that carries no protocol of Weft's, as {@link dev.weft.internal.io.ChannelFactory#connect} does. */
    default ChannelConnector connectPlain(
            InetSocketAddress address, @Nullable InetSocketAddress source, ChannelConnector.Handler handler) {
        throw new UnsupportedOperationException("this connection manager has no plain sockets");
    }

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

    /** Tells whether this worker's sockets can acknowledge at once when a peer asks for that. */
    default boolean acknowledgesPromptly() {
        return true;
    }

    /** Frees what remains, without reporting any event. */
    void close();
}
