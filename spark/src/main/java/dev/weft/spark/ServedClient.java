package dev.weft.spark;

import dev.weft.Endpoint;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One client's open requests at the server. Only {@link #isGone()} may be called outside the worker's thread. */
final class ServedClient {
    /** Looser than the client's limit, because a client may have its answer before we learn that it was sent. */
    static final int MAX_OPEN_REQUESTS = 4 * WindowRequest.MAX_OPEN;

    /** Another client's request waits for at most so many of this one's. */
    static final int MAX_READS = 8;

    final Endpoint endpoint;

    private final Queue<WindowRequest> waiting = new ArrayDeque<>();
    private int reading;
    private int sending;
    private long lastProgressNanos;
    private volatile boolean gone;

    ServedClient(Endpoint endpoint) {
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

    /** Tells whether answers have waited this long without the client fetching any. */
    boolean isStalledFor(Duration timeout) {
        return sending > 0 && System.nanoTime() - lastProgressNanos > timeout.toNanos();
    }

    boolean isGone() {
        return gone;
    }

    void abort() {
        gone = true;
        waiting.clear();
        endpoint.abort();
    }
}
