package dev.weft.spark;

import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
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
    private final BlockClient client;
    private final BiFunction<String, String, Optional<ServerAddress>> directory;
    private final Executor diskExecutor;
    private final TransferMetrics metrics;

    /**
     * An address is kept only as long as its connection. After that the executor may have left, and its port may belong
     * to another, so the driver is asked again. If it has lost the executor, retries would only delay the recovery.
     */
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
        client.onConnectionEnd(knownServers.values()::remove);
    }

    @Override
    public void fetchBlocks(
            String host,
            int port,
            String executorId,
            String[] blockIds,
            BlockFetchingListener listener,
            @Nullable DownloadFileManager downloads) {
        RetryingBlockTransferor.BlockTransferStarter attempt = (remaining, attemptListener) -> client.fetch(
                serverOf(host, executorId),
                plan(List.of(remaining), (BlockFetchingListener) attemptListener, downloads));
        new RetryingBlockTransferor(transportConf, attempt, blockIds, listener).start();
    }

    private Fetch plan(List<String> names, BlockFetchingListener listener, @Nullable DownloadFileManager downloads) {
        return downloads == null
                ? new Fetch(names, listener, BlockSink.InMemory::new, Runnable::run, metrics)
                : new Fetch(
                        names, listener, _ -> new BlockSink.OnDisk(downloads, transportConf), diskExecutor, metrics);
    }

    private ServerAddress serverOf(String host, String executorId) throws UnknownHostException {
        ServerAddress server = knownServers.get(executorId);
        if (server == null) {
            server = directory
                    .apply(host, executorId)
                    .orElseThrow(() -> new IllegalStateException("executor " + executorId + " is gone"));
            if (server.socket().isUnresolved()) {
                // A new pod's name may take a while to appear, and Spark retries after this exception.
                throw new UnknownHostException(host);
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
