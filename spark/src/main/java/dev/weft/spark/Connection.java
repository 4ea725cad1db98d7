package dev.weft.spark;

import dev.weft.ActiveMessage;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The fetches from one server. Only the client's worker thread calls it. */
final class Connection {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    private record Asked(Fetch fetch, WindowRequest request) {}

    private final Worker worker;
    private final ServerAddress server;
    private final Endpoint endpoint;
    private final ByteBufAllocator allocator;
    private final Consumer<Fetch> resume;
    private final Queue<Fetch> waiting = new ArrayDeque<>();
    private final Map<Long, Asked> asked = new HashMap<>();

    private int receiving;
    private long lastRequestId;
    private long lastProgressNanos;
    private boolean hasAnswered;
    private @Nullable IOException failure;

    /** Starts connecting. {@code resume} gets, on any thread, each fetch that needs another window. */
    Connection(Worker worker, ServerAddress server, ByteBufAllocator allocator, Consumer<Fetch> resume) {
        this.worker = worker;
        this.server = server;
        this.allocator = allocator;
        this.resume = resume;
        endpoint = worker.connect(server.socket());
        endpoint.onDisconnect(status -> fail(status.toString()));
        StrayInput.onStreamBytes(endpoint, () -> fail("protocol error: it sent stream bytes"));
    }

    Endpoint endpoint() {
        return endpoint;
    }

    boolean hasFailed() {
        return failure != null;
    }

    void add(Fetch fetch) {
        if (isIdle()) {
            lastProgressNanos = System.nanoTime();
        }
        waiting.add(fetch);
        askWhileThereIsRoom();
    }

    /** Takes a window, or throws {@link IllegalArgumentException} if it is malformed. */
    void onReply(ActiveMessage message) {
        WindowReply reply = WindowReply.decode(message.header());
        int[] shares = reply.shares(find(reply.requestId()).request(), message.length());
        Fetch fetch = take(reply.requestId());
        ReceivedWindow window;
        try {
            window = new ReceivedWindow(reply.blockLengths(), shares, allocator);
        } catch (OutOfMemoryError e) {
            // Spark knows the pool's own error, and asks again when buffers have been freed.
            fetch.fail(e);
            askWhileThereIsRoom();
            return;
        }
        receiving++;
        message.receive(window.buffers(), worker.newRequest().onCompletion(done -> onReceived(done, fetch, window)));
    }

    /** Takes a refusal, or throws {@link IllegalArgumentException} if it is malformed. */
    void onRefusal(ActiveMessage message) {
        Refusal refusal = Refusal.decode(message.header());
        take(refusal.requestId()).fail(new IllegalStateException(server.socket() + " refused: " + refusal.reason()));
        askWhileThereIsRoom();
    }

    /** Gives up on a server that keeps its connection but has stopped answering. */
    void failIfSilentFor(Duration timeout) {
        if (!isIdle() && System.nanoTime() - lastProgressNanos > timeout.toNanos()) {
            fail("no answer for " + timeout.toMillis() + " ms (spark.shuffle.io.connectionTimeout)");
        }
    }

    /** Ends the connection and its fetches. Those that are receiving end when Weft has let go of their buffers. */
    IOException fail(String reason) {
        if (failure == null) {
            failure = new IOException("Weft connection to " + server.socket() + " failed: " + reason);
        }
        IOException first = failure;
        asked.values().forEach(each -> waiting.add(each.fetch()));
        asked.clear();
        while (!waiting.isEmpty()) {
            waiting.remove().fail(first);
        }
        endpoint.abort();
        return first;
    }

    private boolean isIdle() {
        return asked.isEmpty() && receiving == 0;
    }

    private void askWhileThereIsRoom() {
        while (!waiting.isEmpty() && asked.size() + receiving < WindowRequest.MAX_OPEN) {
            Fetch fetch = waiting.remove();
            WindowRequest request = fetch.nextRequest(server.serverId(), ++lastRequestId);
            asked.put(request.requestId(), new Asked(fetch, request));
            endpoint.sendActive(WindowRequest.MESSAGE_ID, request.encode(), MemorySegment.NULL)
                    .onCompletion(sent -> {
                        if (!sent.status().isOk()) {
                            fail(sent.status().toString());
                        }
                    });
        }
    }

    private Asked find(long requestId) {
        Asked found = asked.get(requestId);
        if (found == null) {
            throw new IllegalArgumentException("request " + requestId + " is not waiting for an answer");
        }
        return found;
    }

    private Fetch take(long requestId) {
        Fetch fetch = find(requestId).fetch();
        asked.remove(requestId);
        lastProgressNanos = System.nanoTime();
        if (!hasAnswered) {
            hasAnswered = true;
            LOG.info("Fetching shuffle blocks from {} over {}", server.socket(), endpoint.lanes());
        }
        return fetch;
    }

    private void onReceived(Request done, Fetch fetch, ReceivedWindow window) {
        receiving--;
        if (done.status().isOk()) {
            lastProgressNanos = System.nanoTime();
            fetch.accept(window, () -> resume.accept(fetch));
            askWhileThereIsRoom();
        } else {
            window.close();
            fetch.fail(fail(done.status().toString()));
        }
    }
}
