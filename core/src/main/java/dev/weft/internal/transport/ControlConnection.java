package dev.weft.internal.transport;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.security.Credentials;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * The socket between a client and a listener. It carries a few short messages, each a status and up to 2,048 bytes, and
 * never reads past the end of one. Events and failures are reported as for a {@link Lane}.
 */
public interface ControlConnection {
    /** The data of the rejection with which a secured listener answers a client that does not use TLS. */
    String TLS_REQUIRED = "TLS required";

    /** What it reports. No method throws. */
    interface Events {
        /** The peer's host has accepted a client's socket. A TLS handshake, which needs the peer's worker, may follow. */
        default void onReached() {}

        /** A client's socket has connected, and knows its local address and any credentials. */
        default void onConnected() {}

        /** A client's socket has been replaced before the server's answer, so it has another local port. */
        default void onReconnected() {}

        void onMessage(int status, byte[] data);

        /** It has ended and freed itself. An end of stream is {@code CONNECTION_RESET}. */
        void onClosed(Status reason);
    }

    /** A control connection that belongs to no worker. Any thread may use it, once. */
    interface Detached {
        /**
         * Continues it on the worker of this connection manager. The caller must bind it at once.
         *
         * @throws WeftException if that fails, which closes it
         */
        ControlConnection attach(ConnectionManager connectionManager);

        /** Sends a last, empty message with this status, and closes it. */
        void reject(int status);
    }

    void bind(Events events);

    InetSocketAddress localAddress();

    InetSocketAddress remoteAddress();

    /** Returns what the peer has proved, if the worker is secured and the socket connected. */
    @Nullable
    Credentials credentials();

    void send(int status, byte[] data);

    /** Ends this direction after the messages sent so far. */
    void finish();

    /** Takes the socket from its worker, after which this object acts as closed. */
    Detached detach();

    /**
     * Turns the socket into a connected lane, whose frames follow the messages sent so far. This object then acts as closed.
     */
    Lane toLane();

    /** Closes at once, and reports nothing more. Closing twice is harmless. */
    void close();
}
