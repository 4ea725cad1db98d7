package dev.weft.spark;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.Context;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.util.NettyUtils;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that Weft runs in one executor: a server, a client, and threads for the disk. */
final class ExecutorTransport implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ExecutorTransport.class);

    /** What one task has in flight by default. */
    private static final long READ_BUFFER_BYTES = 48 << 20;

    private final CachingBlockResolver resolver;
    private final Context context;
    private final ExecutorService diskExecutor;
    private final BlockServer server;
    private final WeftBlockStoreClient client;

    /**
     * Starts, and registers with the driver before the executor can write a block. A failure here ends the executor.
     */
    ExecutorTransport(
            SparkEnv env, Config config, ServerDirectory.Remote directory, IndexShuffleBlockResolver sparksResolver) {
        resolver = new CachingBlockResolver(env.conf(), sparksResolver);
        TransportConf conf = ShuffleSettings.transportConf(env.conf());
        TransferMetrics metrics = new TransferMetrics();
        context = Context.open(config);
        diskExecutor = diskThreads(NettyUtils.defaultNumThreads(conf.serverThreads()));
        Duration timeout =
                conf.connectionTimeoutMs() > 0 ? Duration.ofMillis(conf.connectionTimeoutMs()) : Duration.ofDays(365);
        // From a region, a peer on this host or an RDMA device takes a window with one copy.
        ReadBuffers buffers =
                new ReadBuffers(context.allocate(READ_BUFFER_BYTES, Access.READ).memory());
        server = new BlockServer(context, ListenRange.of(env), resolver.index, buffers, diskExecutor, metrics, timeout);
        BlockClient blockClient = new BlockClient(
                context, NettyUtils.getSharedPooledByteBufAllocator(NettyUtils.preferDirectBufs(conf), false), timeout);
        client = new WeftBlockStoreClient(blockClient, directory::find, conf, diskExecutor, metrics);
        env.metricsSystem().registerSource(metrics);
        directory.publish(env.executorId(), server.address());
        LOG.info(
                "Serving shuffle blocks with Weft on {}, {}",
                server.address().socket(),
                config.isSecured() ? "secured" : "unsecured");
    }

    private static ExecutorService diskThreads(int count) {
        // After shutdown, tasks run in the calling thread: dropping one would leak a mapping or leave a Spark task
        // waiting.
        return new ThreadPoolExecutor(
                count,
                count,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform().name("weft-shuffle-disk-", 1).daemon().factory(),
                (task, _) -> task.run());
    }

    IndexShuffleBlockResolver resolver() {
        return resolver;
    }

    DeferredChecksums newTaskClient() {
        return new DeferredChecksums(client, resolver::findRecent);
    }

    void removeShuffle(int shuffleId) {
        resolver.index.removeShuffle(shuffleId);
        server.unmapShuffle(shuffleId);
    }

    @Override
    public void close() {
        client.close();
        server.close();
        diskExecutor.shutdown();
        context.close();
    }
}
