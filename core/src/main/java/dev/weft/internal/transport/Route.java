package dev.weft.internal.transport;

import dev.weft.WeftException;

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

    /** Tells whether its lane closes by itself if the peer cannot be reached, so that silence only means a busy peer. */
    default boolean detectsFailure() {
        return false;
    }
}
