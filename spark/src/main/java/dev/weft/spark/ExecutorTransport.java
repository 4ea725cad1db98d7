package dev.weft.spark;

import dev.weft.Config;
import dev.weft.Context;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.netty.SparkTransportConf;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.network.util.NettyUtils;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** All that Weft runs in one executor: a server, a client, and threads for the disk. */
final class ExecutorTransport implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ExecutorTransport.class);

    private final Context context;
    private final ExecutorService diskExecutor;
    private final BlockServer server;
    private final WeftBlockStoreClient client;

    /**
     * Starts, and registers with the driver before the executor can write a block. A failure here ends the executor.
     */
    ExecutorTransport(SparkEnv env, Config config, IndexShuffleBlockResolver resolver) {
        TransportConf conf = SparkTransportConf.fromSparkConf(env.conf(), "shuffle", 0, Option.empty(), Option.empty());
        TransferMetrics metrics = new TransferMetrics();
        ServerDirectory.Remote directory = new ServerDirectory.Remote(env);
        context = Context.open(config);
        diskExecutor = diskThreads(NettyUtils.defaultNumThreads(conf.serverThreads()));
        Duration timeout =
                conf.connectionTimeoutMs() > 0 ? Duration.ofMillis(conf.connectionTimeoutMs()) : Duration.ofDays(365);
        server = new BlockServer(
                context, ownHost(env), block -> locate(resolver, block), diskExecutor, metrics, timeout);
        BlockClient blockClient = new BlockClient(
                context, NettyUtils.getSharedPooledByteBufAllocator(NettyUtils.preferDirectBufs(conf), false), timeout);
        client = new WeftBlockStoreClient(blockClient, directory::find, conf, diskExecutor, metrics);
        env.metricsSystem().registerSource(metrics);
        directory.publish(env.executorId(), server.address());
        LOG.info("Serving shuffle blocks with Weft on {}", server.address().socket());
    }

    private static InetAddress ownHost(SparkEnv env) {
        try {
            return InetAddress.getByName(env.blockManager().blockManagerId().host());
        } catch (UnknownHostException e) {
            throw new UncheckedIOException(e);
        }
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

    private static BlockLocator.Location locate(IndexShuffleBlockResolver resolver, Block block) throws IOException {
        if (resolver.getBlockData(block.toBlockId(), Option.empty()) instanceof FileSegmentManagedBuffer range) {
            return new BlockLocator.Location(range.getFile().toPath(), range.getOffset(), range.getLength());
        }
        throw new IOException("Spark does not keep it in a file");
    }

    BlockStoreClient client() {
        return client;
    }

    void unmapShuffle(int shuffleId) {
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
