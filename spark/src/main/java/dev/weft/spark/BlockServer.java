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
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves this executor's blocks. Its worker only moves bytes; whatever may wait for the disk runs on other threads. */
final class BlockServer implements AutoCloseable {
    /** Looser than the client's limit, because a client may have its answer before we learn that it was sent. */
    static final int MAX_OPEN_REQUESTS = 4 * WindowRequest.MAX_OPEN;

    private static final Logger LOG = LoggerFactory.getLogger(BlockServer.class);
    private static final int MAX_MAPPED_FILES = 4096;

    private final long serverId = new SecureRandom().nextLong();
    private final MappedFiles files = new MappedFiles(MAX_MAPPED_FILES);
    private final BlockLocator locator;
    private final Executor disk;
    private final TransferMetrics metrics;
    private final Worker worker;
    private final WorkerThread thread;
    private final ServerAddress address;

    /** Only the worker's thread touches it. */
    private final Map<Endpoint, Integer> openRequests = new HashMap<>();

    BlockServer(Context context, InetAddress host, BlockLocator locator, Executor disk, TransferMetrics metrics) {
        this.locator = locator;
        this.disk = disk;
        this.metrics = metrics;
        worker = context.newWorker();
        worker.onActiveMessage(WindowRequest.MESSAGE_ID, this::onRequest);
        InetSocketAddress bound = worker.listen(new InetSocketAddress(host, 0), call -> admit(worker.accept(call)))
                .address();
        address = new ServerAddress(bound, serverId);
        thread = WorkerThread.start(worker);
    }

    ServerAddress address() {
        return address;
    }

    /** Unmaps a shuffle's files. Call it after deleting them, or a late request may map them again. */
    void forget(int shuffleId) {
        files.forget(shuffleId);
    }

    private void admit(Endpoint client) {
        openRequests.put(client, 0);
        client.onDisconnect(_ -> drop(client));
    }

    private void drop(Endpoint client) {
        openRequests.remove(client);
        client.abort();
    }

    private void onRequest(ActiveMessage message) {
        Endpoint client = message.replyEndpoint();
        if (client == null || !openRequests.containsKey(client)) {
            return;
        }
        try {
            WindowRequest request = WindowRequest.decode(message.header());
            if (openRequests.merge(client, 1, Integer::sum) > MAX_OPEN_REQUESTS) {
                throw new IllegalArgumentException("it has over " + MAX_OPEN_REQUESTS + " requests open");
            }
            disk.execute(() -> serve(client, request));
        } catch (IllegalArgumentException e) {
            LOG.warn(
                    "Disconnecting shuffle client {}: {}",
                    client.remoteAddress().orElse(null),
                    e.getMessage());
            drop(client);
        }
    }

    private void serve(Endpoint client, WindowRequest request) {
        try {
            if (request.serverId() != serverId) {
                throw new IOException("this port now belongs to another executor");
            }
            ServedWindow window = ServedWindow.open(request, locator, files);
            MemorySegment header = new WindowReply(request.requestId(), window.blockLengths()).encode();
            answer(client, WindowReply.MESSAGE_ID, header, window.data(), window::close);
        } catch (IOException e) {
            MemorySegment header = new Refusal(request.requestId(), String.valueOf(e.getMessage())).encode();
            answer(client, Refusal.MESSAGE_ID, header, new SegmentList(), () -> {});
        }
    }

    /** Sends from any thread, and runs {@code release} once, whatever becomes of the message. */
    private void answer(Endpoint client, int messageId, MemorySegment header, SegmentList data, Runnable release) {
        try {
            worker.execute(() -> {
                try {
                    Request send = worker.newRequest().onCompletion(sent -> onAnswered(client, sent, release));
                    client.sendActive(messageId, header, data, ActiveOptions.REPLY, send);
                } catch (IllegalStateException workerClosed) {
                    release.run();
                }
            });
        } catch (RejectedExecutionException workerClosed) {
            release.run();
        }
    }

    private void onAnswered(Endpoint client, Request sent, Runnable release) {
        disk.execute(release);
        openRequests.computeIfPresent(client, (_, open) -> open - 1);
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
