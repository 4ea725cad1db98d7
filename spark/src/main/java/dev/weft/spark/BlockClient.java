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
import java.util.function.Consumer;

/** Runs the fetches of all tasks on one worker, with one connection to each server. Any thread may call it. */
final class BlockClient implements AutoCloseable {
    private final ReceiveBuffers buffers;
    private final Duration timeout;
    private final Worker worker;
    private final WorkerThread thread;
    private volatile Consumer<ServerAddress> connectionEndHandler = _ -> {};

    // Only the worker's thread touches these.
    private final Map<ServerAddress, ServerConnection> byServer = new HashMap<>();
    private final Map<Endpoint, ServerConnection> byEndpoint = new HashMap<>();
    private boolean closed;

    /** Starts a client, whose fetches fail once their server has been silent for {@code timeout}. */
    BlockClient(Context context, ByteBufAllocator allocator, Duration timeout) {
        buffers = new ReceiveBuffers(allocator);
        this.timeout = timeout;
        worker = context.newWorker();
        worker.onActiveMessage(WindowReply.MESSAGE_ID, message -> dispatch(message, ServerConnection::onReply));
        worker.onActiveMessage(ErrorReply.MESSAGE_ID, message -> dispatch(message, ServerConnection::onErrorReply));
        thread = WorkerThread.start(worker);
        PeriodicTasks.start(worker, this::checkConnections);
    }

    /** Sets what the worker's thread calls when a connection ends, even an idle one, before its fetches fail. */
    void onConnectionEnd(Consumer<ServerAddress> handler) {
        connectionEndHandler = handler;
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
        ServerConnection connection;
        try {
            connection = connectionTo(server);
        } catch (RuntimeException e) {
            connectionEndHandler.accept(server);
            fetch.fail(e);
            return;
        }
        connection.add(fetch);
    }

    private ServerConnection connectionTo(ServerAddress server) {
        if (closed) {
            throw new IllegalStateException("the shuffle client is closed");
        }
        ServerConnection connection = byServer.get(server);
        if (connection == null || connection.hasFailed()) {
            connection = new ServerConnection(
                    worker, server, buffers, fetch -> fetch(server, fetch), () -> connectionEndHandler.accept(server));
            byServer.put(server, connection);
            byEndpoint.put(connection.endpoint(), connection);
        }
        return connection;
    }

    private void dispatch(ActiveMessage message, BiConsumer<ServerConnection, ActiveMessage> handler) {
        ServerConnection connection = byEndpoint.get(message.replyEndpoint());
        if (connection != null) {
            try {
                handler.accept(connection, message);
            } catch (IllegalArgumentException malformed) {
                connection.fail("protocol error: " + malformed.getMessage());
            }
        }
    }

    private void checkConnections() {
        if (!closed) {
            byServer.values().forEach(connection -> connection.failIfSilentFor(timeout));
            byServer.values().removeIf(ServerConnection::hasFailed);
            byEndpoint.values().removeIf(ServerConnection::hasFailed);
            buffers.clear();
        }
    }

    /** Fails the unfinished fetches. Closing twice is harmless. */
    @Override
    public void close() {
        try {
            worker.execute(() -> {
                closed = true;
                byServer.values().forEach(connection -> connection.fail("the shuffle client is closed"));
                buffers.clear();
            });
        } catch (RejectedExecutionException closedBefore) {
            return;
        }
        thread.close();
    }
}
