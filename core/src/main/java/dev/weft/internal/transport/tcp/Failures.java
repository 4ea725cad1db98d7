package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.os.Errno;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/** Words for what went wrong on a socket. */
final class Failures {
    private Failures() {}

    /** Returns {@code 10.0.0.2:4711} or {@code [::1]:4711}, and never looks a name up. */
    static String describe(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        if (address.getAddress() instanceof Inet6Address) {
            // The JDK never shortens a run of zero groups.
            host = "[" + host.replaceFirst("(^|:)0(:0)+(:|$)", "::") + "]";
        }
        return host + ":" + address.getPort();
    }

    /** Returns the status for a failed read or write on a connection that was established. */
    static Status ofConnection(String peer, long result) {
        return switch ((int) -result) {
            case Errno.EPIPE -> Status.CONNECTION_RESET.withDetail(peer + " closed the connection");
            // The kernel reports a lost route only once it has given up waiting.
            case Errno.ETIMEDOUT, Errno.EHOSTUNREACH, Errno.EHOSTDOWN, Errno.ENETUNREACH, Errno.ENETDOWN ->
                silence(peer);
            default -> Errno.status("the connection with " + peer + " failed", result);
        };
    }

    static Status silence(String peer) {
        return Status.PEER_TIMED_OUT.withDetail(
                "the host of " + peer + " has stopped answering; " + Keys.PEER_TIMEOUT.name() + " sets the wait");
    }

    static Status lateness(String what, long waitedNanos) {
        return Status.TIMED_OUT.withDetail(what + " within " + TimeUnit.NANOSECONDS.toMillis(waitedNanos) + " ms; "
                + Keys.CONNECT_TIMEOUT.name() + " sets the wait");
    }
}
