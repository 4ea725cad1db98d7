package dev.weft.internal.transport;

import dev.weft.Status;
import dev.weft.WeftException;
import java.net.InetSocketAddress;

/**
 * The socket between a client and a listener. It carries a few short messages, each a status and up to 2,048 bytes, and
 * never reads past the end of one. Events and failures are reported as for a {@link Lane}.
 */
public interface ControlConnection {
    /** What it reports. No method throws. */
    interface Events {
        /** A client's socket has connected, and knows its local address. */
        default void onConnected() {}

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
