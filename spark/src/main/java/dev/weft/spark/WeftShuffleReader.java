package dev.weft.spark;

import org.apache.spark.Aggregator;
import org.apache.spark.InterruptibleIterator;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;
import org.apache.spark.util.CompletionIterator;
import org.apache.spark.util.collection.ExternalSorter;
import scala.Option;
import scala.Product2;
import scala.collection.Iterator;
import scala.runtime.BoxedUnit;

/**
 * Turns blocks into records, combined and ordered as the dependency asks. It replaces Spark's reader, which cannot be
 * given another client.
 */
final class WeftShuffleReader<K, C> implements ShuffleReader<K, C> {
    private final ShuffleDependency<K, Object, C> dependency;
    private final BlockStreams streams;
    private final TaskContext context;
    private final ShuffleReadMetricsReporter metrics;

    WeftShuffleReader(
            ShuffleDependency<K, Object, C> dependency,
            BlockStreams streams,
            TaskContext context,
            ShuffleReadMetricsReporter metrics) {
        this.dependency = dependency;
        this.streams = streams;
        this.context = context;
        this.metrics = metrics;
    }

    @Override
    public Iterator<Product2<K, C>> read() {
        Iterator<Product2<K, Object>> records = new InterruptibleIterator<>(context, records());
        Option<Aggregator<K, Object, C>> aggregator = dependency.aggregator().map(this::forArrivingValues);
        if (dependency.keyOrdering().isDefined()) {
            ExternalSorter<K, Object, C> sorter = new ExternalSorter<>(
                    context,
                    aggregator,
                    Option.empty(),
                    dependency.keyOrdering(),
                    dependency.serializer(),
                    new RowBasedChecksum[0]);
            return new InterruptibleIterator<>(context, sorter.insertAllAndUpdateMetrics(records));
        }
        if (aggregator.isDefined()) {
            return new InterruptibleIterator<>(context, cast(aggregator.get().combineValuesByKey(records, context)));
        }
        return cast(records);
    }

    /** After a map-side combine, the values that arrive are combiners already. */
    private Aggregator<K, Object, C> forArrivingValues(Aggregator<K, Object, C> given) {
        return dependency.mapSideCombine()
                ? new Aggregator<K, Object, C>(
                        WeftShuffleReader::cast, cast(given.mergeCombiners()), given.mergeCombiners())
                : given;
    }

    private Iterator<Product2<K, Object>> records() {
        SerializerInstance serializer = dependency.serializer().newInstance();
        Iterator<Product2<K, Object>> counted = streams.open(dependency.serializer(), context, metrics)
                .flatMap(block -> serializer.deserializeStream(block._2()).asKeyValueIterator())
                .map(record -> {
                    metrics.incRecordsRead(1);
                    return cast(record);
                });
        return CompletionIterator.apply(counted, () -> {
            context.taskMetrics().mergeShuffleReadMetrics();
            return BoxedUnit.UNIT;
        });
    }

    /** An unchecked cast, needed because Java knows neither Scala's variance nor the types of deserialized records. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T> T cast(Object value) {
        return (T) value;
    }
}
