package dev.weft.spark;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Worker;
import dev.weft.WorkerThread;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves this executor's blocks. Its worker only moves bytes; whatever may wait for the disk runs on other threads. */
final class BlockServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BlockServer.class);
    private static final int MAX_MAPPED_FILES = 4096;

    private final long serverId = new SecureRandom().nextLong();
    private final MappedFiles files = new MappedFiles(MAX_MAPPED_FILES);
    private final BlockLocator locator;
    private final ReadBuffers buffers;
    private final Executor diskExecutor;
    private final TransferMetrics metrics;
    private final Worker worker;
    private final WorkerThread thread;
    private final ServerAddress address;

    /** Only the worker's thread touches it. */
    private final Map<Endpoint, ClientConnection> clients = new HashMap<>();

    /** Starts a server, which disconnects a client that leaves its replies unfetched for {@code timeout}. */
    BlockServer(
            Context context,
            ListenRange range,
            BlockLocator locator,
            ReadBuffers buffers,
            Executor diskExecutor,
            TransferMetrics metrics,
            Duration timeout) {
        this.locator = locator;
        this.buffers = buffers;
        this.diskExecutor = diskExecutor;
        this.metrics = metrics;
        worker = context.newWorker();
        worker.onActiveMessage(WindowRequest.MESSAGE_ID, this::onRequest);
        try {
            address = new ServerAddress(range.listen(worker, request -> onAccepted(worker.accept(request))), serverId);
        } catch (RuntimeException e) {
            worker.close();
            throw e;
        }
        thread = WorkerThread.start(worker);
        PeriodicTasks.start(worker, () -> disconnectStalled(timeout));
    }

    ServerAddress address() {
        return address;
    }

    /** Unmaps a shuffle's files. Until they are deleted, a late request may map them again. */
    void unmapShuffle(int shuffleId) {
        files.unmapShuffle(shuffleId);
    }

    private void onAccepted(Endpoint endpoint) {
        ClientConnection client = new ClientConnection(endpoint);
        clients.put(endpoint, client);
        endpoint.onDisconnect(_ -> drop(client));
        UnexpectedInput.onStreamBytes(endpoint, () -> disconnect(client, "it sent stream bytes"));
    }

    private void drop(ClientConnection client) {
        clients.remove(client.endpoint);
        client.abort();
    }

    private void disconnect(ClientConnection client, @Nullable String reason) {
        LOG.warn(
                "Disconnecting shuffle client {}: {}",
                client.endpoint.remoteAddress().orElse(null),
                reason);
        drop(client);
    }

    /**
     * Unfetched replies keep their files mapped, which keeps the disk space in use even after the files are deleted.
     */
    private void disconnectStalled(Duration timeout) {
        String reason = "it fetched nothing for " + timeout.toMillis() + " ms (spark.shuffle.io.connectionTimeout)";
        clients.values().stream()
                .filter(client -> client.isStalledFor(timeout))
                .toList()
                .forEach(client -> disconnect(client, reason));
    }

    private void onRequest(ActiveMessage message) {
        ClientConnection client = clients.get(message.replyEndpoint());
        if (client == null) {
            return;
        }
        try {
            client.add(WindowRequest.decode(message.header()));
            readNext(client);
        } catch (IllegalArgumentException e) {
            disconnect(client, e.getMessage());
        }
    }

    private void readNext(ClientConnection client) {
        WindowRequest request = client.startRead();
        if (request != null) {
            boolean overTcp = client.endpoint.lanes().contains("tcp");
            diskExecutor.execute(() -> serve(client, request, overTcp));
        }
    }

    private void serve(ClientConnection client, WindowRequest request, boolean overTcp) {
        if (client.isDisconnected()) {
            return;
        }
        try {
            if (request.serverId() != serverId) {
                throw new IOException("this port now belongs to another executor");
            }
            ServedWindow window = ServedWindow.open(request, locator, files, buffers, overTcp);
            MemorySegment header = new WindowReply(request.requestId(), window.blockLengths()).encode();
            reply(client, WindowReply.MESSAGE_ID, header, window.data(), window::close);
        } catch (IOException e) {
            MemorySegment header = new ErrorReply(request.requestId(), String.valueOf(e.getMessage())).encode();
            reply(client, ErrorReply.MESSAGE_ID, header, new SegmentList(), () -> {});
        }
    }

    /** Sends a reply from any thread. It runs {@code release} exactly once, whether or not the send succeeds. */
    private void reply(
            ClientConnection client, int messageId, MemorySegment header, SegmentList data, Runnable release) {
        try {
            worker.execute(() -> {
                try {
                    Request send = worker.newRequest().onCompletion(sent -> onReplySent(client, sent, release));
                    client.onRead();
                    readNext(client);
                    client.endpoint.sendActive(messageId, header, data, ActiveOptions.REPLY, send);
                } catch (IllegalStateException workerClosed) {
                    release.run();
                }
            });
        } catch (RejectedExecutionException workerClosed) {
            release.run();
        }
    }

    private void onReplySent(ClientConnection client, Request sent, Runnable release) {
        diskExecutor.execute(release);
        client.onSent();
        if (sent.status().isOk()) {
            metrics.bytesServed.inc(sent.length());
        } else {
            // The client would otherwise wait out its timeout.
            drop(client);
        }
    }

    @Override
    public void close() {
        thread.close();
        files.close();
    }
}
