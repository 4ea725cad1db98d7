package dev.weft.spark;

import dev.weft.Endpoint;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A server's connection to one client, with its open requests. Only {@link #isDisconnected()} may be called outside the
 * worker's thread.
 */
final class ClientConnection {
    /** Higher than the client's own limit, because a client may have a reply before the server's send has completed. */
    static final int MAX_OPEN_REQUESTS = 4 * WindowRequest.MAX_OPEN;

    /** How many of one client's requests may be at the disk threads at once, so that it cannot starve other clients. */
    static final int MAX_READS = 8;

    final Endpoint endpoint;

    private final Queue<WindowRequest> waiting = new ArrayDeque<>();
    private int reading;
    private int sending;
    private long lastProgressNanos;
    private volatile boolean disconnected;

    ClientConnection(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Queues a request, or throws {@link IllegalArgumentException} if there are too many. */
    void add(WindowRequest request) {
        if (waiting.size() + reading + sending == MAX_OPEN_REQUESTS) {
            throw new IllegalArgumentException("it has over " + MAX_OPEN_REQUESTS + " requests open");
        }
        waiting.add(request);
    }

    /** Takes the next request that may go to the disk, or returns null. */
    @Nullable
    WindowRequest startRead() {
        if (waiting.isEmpty() || reading == MAX_READS) {
            return null;
        }
        reading++;
        return waiting.remove();
    }

    void onRead() {
        reading--;
        if (sending++ == 0) {
            lastProgressNanos = System.nanoTime();
        }
    }

    void onSent() {
        sending--;
        lastProgressNanos = System.nanoTime();
    }

    /** Tells whether replies have waited this long without the client fetching any. */
    boolean isStalledFor(Duration timeout) {
        return sending > 0 && System.nanoTime() - lastProgressNanos > timeout.toNanos();
    }

    boolean isDisconnected() {
        return disconnected;
    }

    void abort() {
        disconnected = true;
        waiting.clear();
        endpoint.abort();
    }
}
