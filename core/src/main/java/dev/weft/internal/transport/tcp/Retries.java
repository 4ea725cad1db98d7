package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.internal.transport.PlainClients;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a client connects again after an answer in another protocol. A listener that shares its port gives one to a
 * client that was too slow to speak, and an answer that came quickly cannot have that cause.
 */
final class Retries {
    private int left = 2;
    private long startNanos;
    private @Nullable Status earlier;

    void onStart(long nowNanos) {
        startNanos = nowNanos;
    }

    boolean take(long nowNanos) {
        return nowNanos - startNanos >= PlainClients.SHORTEST_SILENCE_NANOS && left-- > 0;
    }

    void onRetry(Status cause) {
        earlier = cause;
    }

    boolean hasRetried() {
        return earlier != null;
    }

    /** A server that has left after its first answer refuses the retry, which would hide the cause. */
    Status explain(Status latest) {
        return earlier != null && latest.equals(Status.CONNECTION_REFUSED) ? earlier : latest;
    }
}
