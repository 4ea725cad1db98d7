package dev.weft.netty;

import dev.weft.Status;
import dev.weft.WeftException;
import io.netty.channel.ConnectTimeoutException;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;

/**
 * Turns statuses into the exceptions of a socket. Messages begin with the kernel's words, because SslHandler and others
 * recognise a lost peer by them. The cause holds the status.
 */
final class SocketExceptions {
    private SocketExceptions() {}

    static IOException ofBind(Status status) {
        String summary = status.equals(Status.BUSY) ? "Address already in use" : "Cannot bind";
        return caused(new BindException(summary + " (" + status + ")"), status);
    }

    static IOException ofConnect(Status status, SocketAddress remote) {
        if (status.equals(Status.BUSY)) {
            return ofBind(status);
        }
        String detail = ": " + remote + " (" + status + ")";
        if (status.equals(Status.UNREACHABLE)) {
            return caused(new NoRouteToHostException("No route to host" + detail), status);
        }
        if (status.equals(Status.TIMED_OUT)) {
            return caused(new ConnectTimeoutException("Connection timed out" + detail), status);
        }
        if (status.equals(Status.AUTHENTICATION_FAILED)) {
            return caused(new SSLHandshakeException("Cannot connect" + detail), status);
        }
        boolean refused = status.equals(Status.CONNECTION_REFUSED) || status.equals(Status.REJECTED);
        return caused(new ConnectException((refused ? "Connection refused" : "Cannot connect") + detail), status);
    }

    static IOException ofConnection(Status status) {
        String message = summary(status) + " (" + status + ")";
        boolean insecure = status.equals(Status.AUTHENTICATION_FAILED);
        return caused(insecure ? new SSLException(message) : new SocketException(message), status);
    }

    /** Returns the failure of a write. After a local close it is {@link ClosedChannelException}, as on a socket. */
    static IOException ofWrite(Status status) {
        boolean closedHere = status.equals(Status.CANCELLED) || status.equals(Status.NOT_CONNECTED);
        return closedHere ? caused(new ClosedChannelException(), status) : ofConnection(status);
    }

    private static String summary(Status status) {
        if (status.equals(Status.CLOSED_BY_PEER)) {
            return "Broken pipe";
        }
        if (status.equals(Status.CONNECTION_RESET)) {
            return "Connection reset";
        }
        boolean timedOut = status.equals(Status.PEER_TIMED_OUT) || status.equals(Status.TIMED_OUT);
        return timedOut ? "Connection timed out" : "Connection failed";
    }

    private static IOException caused(IOException exception, Status status) {
        exception.initCause(new WeftException(status));
        return exception;
    }
}
