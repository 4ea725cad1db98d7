package dev.weft.spark;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import org.apache.spark.metrics.source.Source;

/** What went through Weft on this executor, as a source of Spark's metrics system. */
final class TransferMetrics implements Source {
    private final MetricRegistry registry = new MetricRegistry();

    final Counter blocksFetched = registry.counter("blocksFetched");
    final Counter bytesFetched = registry.counter("bytesFetched");
    final Counter bytesServed = registry.counter("bytesServed");
    final Counter failedFetches = registry.counter("failedFetches");

    @Override
    public String sourceName() {
        return "weftShuffle";
    }

    @Override
    public MetricRegistry metricRegistry() {
        return registry;
    }
}
