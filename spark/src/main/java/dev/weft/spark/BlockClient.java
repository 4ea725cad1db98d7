package dev.weft.spark;

import dev.weft.ActiveMessage;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Worker;
import dev.weft.WorkerThread;
import io.netty.buffer.ByteBufAllocator;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;

/** Runs the fetches of all tasks on one worker, with one connection to each server. Any thread may call it. */
final class BlockClient implements AutoCloseable {
    private final ByteBufAllocator allocator;
    private final Duration timeout;
    private final Worker worker;
    private final WorkerThread thread;

    // Only the worker's thread touches these.
    private final Map<ServerAddress, Connection> byServer = new HashMap<>();
    private final Map<Endpoint, Connection> byEndpoint = new HashMap<>();
    private boolean closed;

    /** Starts a client, whose fetches fail once their server has been silent for {@code timeout}. */
    BlockClient(Context context, ByteBufAllocator allocator, Duration timeout) {
        this.allocator = allocator;
        this.timeout = timeout;
        worker = context.newWorker();
        worker.onActiveMessage(WindowReply.MESSAGE_ID, message -> dispatch(message, Connection::onReply));
        worker.onActiveMessage(Refusal.MESSAGE_ID, message -> dispatch(message, Connection::onRefusal));
        thread = WorkerThread.start(worker);
        Sweeps.start(worker, this::sweep);
    }

    /** Starts or continues a fetch. Every outcome goes to its listener. */
    void fetch(ServerAddress server, Fetch fetch) {
        if (fetch.isDone()) {
            return;
        }
        try {
            worker.execute(() -> begin(server, fetch));
        } catch (RejectedExecutionException e) {
            fetch.fail(e);
        }
    }

    private void begin(ServerAddress server, Fetch fetch) {
        Connection connection;
        try {
            connection = connectionTo(server);
        } catch (RuntimeException e) {
            fetch.fail(e);
            return;
        }
        connection.add(fetch);
    }

    private Connection connectionTo(ServerAddress server) {
        if (closed) {
            throw new IllegalStateException("the shuffle client is closed");
        }
        Connection connection = byServer.get(server);
        if (connection == null || connection.hasFailed()) {
            connection = new Connection(worker, server, allocator, fetch -> fetch(server, fetch));
            byServer.put(server, connection);
            byEndpoint.put(connection.endpoint(), connection);
        }
        return connection;
    }

    private void dispatch(ActiveMessage message, BiConsumer<Connection, ActiveMessage> handler) {
        Connection connection = byEndpoint.get(message.replyEndpoint());
        if (connection != null) {
            try {
                handler.accept(connection, message);
            } catch (IllegalArgumentException malformed) {
                connection.fail("protocol error: " + malformed.getMessage());
            }
        }
    }

    private void sweep() {
        if (!closed) {
            byServer.values().forEach(connection -> connection.failIfSilentFor(timeout));
            byServer.values().removeIf(Connection::hasFailed);
            byEndpoint.values().removeIf(Connection::hasFailed);
        }
    }

    /** Fails the unfinished fetches. Closing twice is harmless. */
    @Override
    public void close() {
        try {
            worker.execute(() -> {
                closed = true;
                byServer.values().forEach(connection -> connection.fail("the shuffle client is closed"));
            });
        } catch (RejectedExecutionException closedBefore) {
            return;
        }
        thread.close();
    }
}
