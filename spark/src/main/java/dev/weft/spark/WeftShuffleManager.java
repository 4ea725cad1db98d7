package dev.weft.spark;

import dev.weft.Config;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spark's sort shuffle, with remote blocks served and fetched by Weft. Name it in {@code spark.shuffle.manager}.
 *
 * <p>It extends Spark's manager because Spark SQL looks for that class, and otherwise copies every row that it shuffles.
 */
public final class WeftShuffleManager extends SortShuffleManager {
    private static final Logger LOG = LoggerFactory.getLogger(WeftShuffleManager.class);

    /**
     * The driver's directory, until the first shuffle subscribes it to executor events. No SparkContext exists earlier.
     */
    private final AtomicReference<@Nullable ServerDirectory> unsubscribedDirectory = new AtomicReference<>();

    /**
     * Null after a fallback to Spark's shuffle, and on the driver, whose tasks (in local mode) have no remote blocks.
     */
    private final @Nullable ExecutorTransport transport;

    private final ShuffleSecurity security;

    /** Spark calls this on the driver and on each executor. */
    public WeftShuffleManager(SparkConf conf, boolean isDriver) {
        super(conf);
        SparkEnv env = SparkEnv.get();
        security = new ShuffleSecurity(conf, env.securityManager());
        if (isDriver) {
            startDriver(env, conf);
        }
        transport = isDriver ? null : startExecutor(env, conf);
    }

    private void startDriver(SparkEnv env, SparkConf conf) {
        Terms terms = security.decide();
        switch (terms) {
            case Terms.StepAside aside -> warn(aside);
            // The driver reads them too, so that a mistake stops the application and not one executor after another.
            case Terms.UseWeft _ -> ShuffleSettings.weftConfig(conf);
        }
        unsubscribedDirectory.set(ServerDirectory.start(env, terms));
    }

    private @Nullable ExecutorTransport startExecutor(SparkEnv env, SparkConf conf) {
        ServerDirectory.Remote directory = new ServerDirectory.Remote(env);
        return switch (directory.terms()) {
            case Terms.StepAside aside -> {
                warn(aside);
                yield null;
            }
            case Terms.UseWeft terms -> {
                Config config = security.secure(ShuffleSettings.weftConfig(conf), terms);
                yield new ExecutorTransport(env, config, directory, super.shuffleBlockResolver());
            }
        };
    }

    private static void warn(Terms.StepAside aside) {
        LOG.warn("Using Spark's own shuffle, because {}", aside.reason());
    }

    @Override
    public IndexShuffleBlockResolver shuffleBlockResolver() {
        return transport == null ? super.shuffleBlockResolver() : transport.resolver();
    }

    @Override
    public <K, V, C> ShuffleHandle registerShuffle(int shuffleId, ShuffleDependency<K, V, C> dependency) {
        ServerDirectory directory = unsubscribedDirectory.getAndSet(null);
        if (directory != null) {
            directory.subscribe(dependency.rdd().context());
        }
        return super.registerShuffle(shuffleId, dependency);
    }

    @Override
    public <K, C> ShuffleReader<K, C> getReader(
            ShuffleHandle handle,
            int startMapIndex,
            int endMapIndex,
            int startPartition,
            int endPartition,
            TaskContext context,
            ShuffleReadMetricsReporter metrics) {
        if (transport == null) {
            return super.getReader(handle, startMapIndex, endMapIndex, startPartition, endPartition, context, metrics);
        }
        @SuppressWarnings("unchecked") // Spark's interface erases the handle's types.
        ShuffleDependency<K, Object, C> dependency = ((BaseShuffleHandle<K, Object, C>) handle).dependency();
        BlockStreams streams = new BlockStreams(
                transport.newTaskClient(),
                SparkEnv.get()
                        .mapOutputTracker()
                        .getMapSizesByExecutorId(
                                handle.shuffleId(), startMapIndex, endMapIndex, startPartition, endPartition),
                canUseBatchFetch(startPartition, endPartition, context));
        return new WeftShuffleReader<>(dependency, streams, context, metrics);
    }

    @Override
    public boolean unregisterShuffle(int shuffleId) {
        if (transport == null) {
            return super.unregisterShuffle(shuffleId);
        }
        // Windows does not delete a file that is mapped.
        transport.removeShuffle(shuffleId);
        boolean removed = super.unregisterShuffle(shuffleId);
        // A late request may have mapped a file again, which would keep its disk space in use.
        transport.removeShuffle(shuffleId);
        return removed;
    }

    @Override
    public void stop() {
        if (transport != null) {
            transport.close();
        }
        security.close();
        super.stop();
    }
}
