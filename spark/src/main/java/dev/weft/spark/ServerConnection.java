package dev.weft.spark;

import dev.weft.ActiveMessage;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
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

/** A client's connection to one server, with the fetches from it. Only the client's worker thread calls it. */
final class ServerConnection {
    private static final Logger LOG = LoggerFactory.getLogger(ServerConnection.class);

    private record OpenRequest(Fetch fetch, WindowRequest request) {}

    private final Worker worker;
    private final ServerAddress server;
    private final Endpoint endpoint;
    private final ReceiveBuffers buffers;
    private final Consumer<Fetch> resume;
    private final Runnable onEnd;
    private final Queue<Fetch> waiting = new ArrayDeque<>();
    private final Map<Long, OpenRequest> openRequests = new HashMap<>();

    private int receiving;
    private long lastRequestId;
    private long lastProgressNanos;
    private boolean hasLoggedLanes;
    private @Nullable Exception failure;

    /**
     * Starts connecting.
     *
     * @param resume gets, on any thread, each fetch that needs another window
     * @param onEnd runs once when the connection ends, before its fetches fail
     */
    ServerConnection(
            Worker worker, ServerAddress server, ReceiveBuffers buffers, Consumer<Fetch> resume, Runnable onEnd) {
        this.worker = worker;
        this.server = server;
        this.buffers = buffers;
        this.resume = resume;
        this.onEnd = onEnd;
        endpoint = worker.connect(server.socket());
        endpoint.onDisconnect(this::fail);
        UnexpectedInput.onStreamBytes(endpoint, () -> fail("protocol error: it sent stream bytes"));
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
        sendWaitingRequests();
    }

    /** Starts receiving a window, or throws {@link IllegalArgumentException} if its header is malformed. */
    void onReply(ActiveMessage message) {
        WindowReply reply = WindowReply.decode(message.header());
        int[] bytesPerBlock = reply.bytesPerBlock(find(reply.requestId()).request(), message.length());
        Fetch fetch = take(reply.requestId());
        ReceivedWindow window;
        try {
            window = new ReceivedWindow(reply.blockLengths(), bytesPerBlock, buffers);
        } catch (OutOfMemoryError e) {
            // Spark recognises its pool's OutOfMemoryError, and fetches again once buffers have been freed.
            buffers.clear();
            fetch.fail(e);
            sendWaitingRequests();
            return;
        }
        receiving++;
        message.receive(window.buffers(), worker.newRequest().onCompletion(done -> onReceived(done, fetch, window)));
    }

    /**
     * Fails the fetch that the server refused, or throws {@link IllegalArgumentException} if the reply is malformed.
     */
    void onErrorReply(ActiveMessage message) {
        ErrorReply reply = ErrorReply.decode(message.header());
        take(reply.requestId()).fail(new IllegalStateException(server.socket() + " refused: " + reply.reason()));
        sendWaitingRequests();
    }

    /** Gives up on a server that keeps its connection but has stopped answering. */
    void failIfSilentFor(Duration timeout) {
        if (!isIdle() && System.nanoTime() - lastProgressNanos > timeout.toNanos()) {
            fail("no answer for " + timeout.toMillis() + " ms (spark.shuffle.io.connectionTimeout)");
        }
    }

    Exception fail(String reason) {
        return end(new IOException(describe(reason)));
    }

    /** Spark retries only after an {@link IOException}, and a server that has refused us would do so again. */
    private Exception fail(Status reason) {
        return reason.equals(Status.AUTHENTICATION_FAILED)
                ? end(new SecurityException(describe(reason.toString())))
                : fail(reason.toString());
    }

    private String describe(String reason) {
        return "Weft connection to " + server.socket() + " failed: " + reason;
    }

    /** Ends the connection and its fetches. Those that are receiving end when Weft has released their buffers. */
    private Exception end(Exception reason) {
        if (failure == null) {
            failure = reason;
            onEnd.run();
        }
        Exception first = failure;
        openRequests.values().forEach(each -> waiting.add(each.fetch()));
        openRequests.clear();
        while (!waiting.isEmpty()) {
            waiting.remove().fail(first);
        }
        endpoint.abort();
        return first;
    }

    private boolean isIdle() {
        return openRequests.isEmpty() && receiving == 0;
    }

    private void sendWaitingRequests() {
        while (!waiting.isEmpty() && openRequests.size() + receiving < WindowRequest.MAX_OPEN) {
            Fetch fetch = waiting.remove();
            WindowRequest request = fetch.nextRequest(server.serverId(), ++lastRequestId);
            openRequests.put(request.requestId(), new OpenRequest(fetch, request));
            endpoint.sendActive(WindowRequest.MESSAGE_ID, request.encode(), MemorySegment.NULL)
                    .onCompletion(sent -> {
                        if (!sent.status().isOk()) {
                            fail(sent.status());
                        }
                    });
        }
    }

    private OpenRequest find(long requestId) {
        OpenRequest found = openRequests.get(requestId);
        if (found == null) {
            throw new IllegalArgumentException("request " + requestId + " is not waiting for an answer");
        }
        return found;
    }

    private Fetch take(long requestId) {
        Fetch fetch = find(requestId).fetch();
        openRequests.remove(requestId);
        lastProgressNanos = System.nanoTime();
        if (!hasLoggedLanes) {
            hasLoggedLanes = true;
            LOG.info("Fetching shuffle blocks from {} over {}", server.socket(), endpoint.lanes());
        }
        return fetch;
    }

    private void onReceived(Request done, Fetch fetch, ReceivedWindow window) {
        receiving--;
        if (done.status().isOk()) {
            lastProgressNanos = System.nanoTime();
            fetch.accept(window, () -> resume.accept(fetch));
            sendWaitingRequests();
        } else {
            window.close();
            fetch.fail(fail(done.status()));
        }
    }
}
