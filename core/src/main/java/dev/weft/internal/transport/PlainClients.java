package dev.weft.internal.transport;

import java.util.function.BiPredicate;
import java.util.function.Consumer;

/**
 * How a listener treats clients that do not speak UCX.
 *
 * @param silenceNanos how long a client may send nothing before it counts as one of them
 * @param isRequest tells whether a status and its data are a first message of a {@link ControlConnection}
 */
public record PlainClients(long silenceNanos, BiPredicate<Integer, byte[]> isRequest, Consumer<PlainClient> acceptor) {
    /** A client that has sent its first message sooner than this knows that it was not mistaken for a plain one. */
    public static final long SHORTEST_SILENCE_NANOS = 50_000_000;
}
