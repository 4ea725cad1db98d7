package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.ByteChannel;
import java.util.concurrent.TimeUnit;

/** The statuses with which TCP connections end. */
final class Failures {
    /** Stands beside {@link ByteChannel}'s results for a read or write that could not get a buffer. */
    static final long NO_MEMORY = Long.MIN_VALUE;

    private Failures() {}

    /** Returns the status for the negative result of a read or write. */
    static Status ofTransfer(ByteChannel channel, long result, String peer) {
        if (result == ByteChannel.END_OF_STREAM) {
            return closedBy(peer);
        }
        if (result == ByteChannel.TIMED_OUT) {
            return peerTimeout(peer);
        }
        if (result == ByteChannel.UNUSABLE_SEGMENT) {
            return Status.INVALID_BUFFER.withDetail("a buffer became unreadable while it was sent to " + peer);
        }
        String action = "the connection with " + peer + " failed";
        return result == NO_MEMORY
                ? Status.NO_MEMORY.withDetail(action + ": Cannot allocate memory")
                : channel.lastError(action);
    }

    static Status violation(String peer, String what) {
        return Status.PROTOCOL_ERROR.withDetail(peer + " sent " + what);
    }

    static Status closedBy(String peer) {
        return Status.CONNECTION_RESET.withDetail(peer + " closed the connection");
    }

    static Status peerTimeout(String peer) {
        return Status.PEER_TIMED_OUT.withDetail(
                "the host of " + peer + " has stopped answering; " + Keys.PEER_TIMEOUT.name() + " sets the wait");
    }

    static Status connectTimeout(String what, long waitedNanos) {
        return Status.TIMED_OUT.withDetail(what + " within " + TimeUnit.NANOSECONDS.toMillis(waitedNanos) + " ms; "
                + Keys.CONNECT_TIMEOUT.name() + " sets the wait");
    }
}
