package dev.weft.internal.transport;

/** One way to dial one peer. */
public interface Route {
    /** Names the route in errors, starting with its transport: {@code tcp 10.0.0.2:4711}. */
    String description();

    /**
     * Starts dialling. The lane has no room until it is connected, and a failure arrives as
     * {@link LaneEvents#onClosed}.
     *
     * @throws WeftException if it fails at once
     */
    Lane dial();
}
