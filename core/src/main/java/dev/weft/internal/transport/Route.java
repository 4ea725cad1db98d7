package dev.weft.internal.transport;

import dev.weft.WeftException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** One way to connect a lane to one peer. */
public interface Route {
    /** Names the route in errors, starting with its transport: {@code tcp 10.0.0.2:4711}. */
    String description();

    /**
     * Starts connecting. The lane has no room until it is connected, and a failure arrives as
     * {@link LaneEvents#onClosed}.
     *
     * @throws WeftException if it fails at once
     */
    Lane connect();

    /** Returns the IP address that it connects to, if it leaves this host's memory. */
    default @Nullable InetAddress host() {
        return null;
    }

    /** Tells whether its lane closes by itself if the peer cannot be reached, so that silence only means a busy peer. */
    default boolean detectsFailure() {
        return false;
    }
}
