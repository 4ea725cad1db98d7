package dev.weft.spark;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.RetryingBlockTransferor;
import org.apache.spark.network.shuffle.checksum.Cause;
import org.apache.spark.network.util.TransportConf;
import org.jspecify.annotations.Nullable;

/** What Spark's fetch iterator calls for remote blocks. It retries as {@code spark.shuffle.io.*} says. */
final class WeftBlockStoreClient extends BlockStoreClient {
    /**
     * Bounds the cache of addresses. Executors are not told when another leaves, so it would otherwise grow for ever.
     */
    private static final int MAX_KNOWN_SERVERS = 16_384;

    private final BlockClient client;
    private final BiFunction<String, String, Optional<ServerAddress>> directory;
    private final Executor diskExecutor;
    private final TransferMetrics metrics;
    private final Map<String, ServerAddress> knownServers = new ConcurrentHashMap<>();

    /** Takes ownership of a client. {@code directory} finds a live executor's server by host and executor id. */
    WeftBlockStoreClient(
            BlockClient client,
            BiFunction<String, String, Optional<ServerAddress>> directory,
            TransportConf conf,
            Executor diskExecutor,
            TransferMetrics metrics) {
        this.client = client;
        this.directory = directory;
        this.transportConf = conf;
        this.diskExecutor = diskExecutor;
        this.metrics = metrics;
    }

    @Override
    public void fetchBlocks(
            String host,
            int port,
            String executorId,
            String[] blockIds,
            BlockFetchingListener listener,
            @Nullable DownloadFileManager downloads) {
        AtomicBoolean isRetry = new AtomicBoolean();
        RetryingBlockTransferor.BlockTransferStarter attempt = (remaining, attemptListener) -> {
            if (isRetry.getAndSet(true)) {
                // If the driver has lost the executor meanwhile, further retries would only delay the recovery.
                knownServers.remove(executorId);
            }
            client.fetch(
                    serverOf(host, executorId),
                    plan(List.of(remaining), (BlockFetchingListener) attemptListener, downloads));
        };
        new RetryingBlockTransferor(transportConf, attempt, blockIds, listener).start();
    }

    private Fetch plan(List<String> names, BlockFetchingListener listener, @Nullable DownloadFileManager downloads) {
        return downloads == null
                ? new Fetch(names, listener, BlockSink.InMemory::new, Runnable::run, metrics)
                : new Fetch(
                        names, listener, _ -> new BlockSink.OnDisk(downloads, transportConf), diskExecutor, metrics);
    }

    private ServerAddress serverOf(String host, String executorId) {
        ServerAddress server = knownServers.get(executorId);
        if (server == null) {
            server = directory
                    .apply(host, executorId)
                    .orElseThrow(() -> new IllegalStateException("executor " + executorId + " is gone"));
            if (knownServers.size() >= MAX_KNOWN_SERVERS) {
                knownServers.clear();
            }
            knownServers.put(executorId, server);
        }
        return server;
    }

    /** Asks Spark's own block server, which holds the checksums. No block data moves. */
    @Override
    public Cause diagnoseCorruption(
            String host,
            int port,
            String executorId,
            int shuffleId,
            long mapId,
            int reduceId,
            long checksum,
            String algorithm) {
        return SparkEnv.get()
                .blockManager()
                .blockStoreClient()
                .diagnoseCorruption(host, port, executorId, shuffleId, mapId, reduceId, checksum, algorithm);
    }

    @Override
    public void close() {
        client.close();
    }
}
