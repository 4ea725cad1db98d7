package dev.weft.internal.io;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The options that a socket gets before it connects or listens.
 *
 * @param keepAlive null to send no keepalive probes
 * @param sendBufferBytes empty to let the system size the buffer; likewise {@code receiveBufferBytes}
 */
public record SocketOptions(
        @Nullable KeepAlive keepAlive, OptionalInt sendBufferBytes, OptionalInt receiveBufferBytes) {
    /** When to probe an idle connection, and after how many unanswered probes to give up. */
    public record KeepAlive(int idleSeconds, int intervalSeconds, int probes) {}
}
