package dev.weft.micrometer;

import dev.weft.Snapshot;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A fixed set of meters over all workers of this process, whoever has made them. No meter has a tag for a worker or a peer, so
 * the number of series never grows. Reading them does not disturb any worker.
 */
public final class WeftMetrics implements MeterBinder {
    /** The meters of one scrape share a snapshot. */
    private static final class Source {
        private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

        private final Clock clock;
        private @Nullable Snapshot latest;
        private long takenNanos;

        Source(Clock clock) {
            this.clock = clock;
        }

        synchronized Snapshot get() {
            if (latest == null || clock.monotonicTime() - takenNanos >= FRESH_NANOS) {
                latest = Snapshot.take();
                takenNanos = clock.monotonicTime();
            }
            return latest;
        }
    }

    /** Makes the binder. */
    public WeftMetrics() {}

    @Override
    public void bindTo(MeterRegistry registry) {
        // The gauges keep it alive for the counters, which hold it weakly.
        Source source = new Source(registry.config().clock());
        for (String direction : List.of("Sent", "Received")) {
            String tag = direction.toLowerCase(Locale.ROOT);
            counter("weft.messages", "Messages, and frames of streams", source, "messages" + direction)
                    .tag("direction", tag)
                    .register(registry);
            counter("weft.bytes", "Payload bytes", source, "bytes" + direction)
                    .tag("direction", tag)
                    .baseUnit(BaseUnits.BYTES)
                    .register(registry);
        }
        for (String awaited : List.of("lane", "credit")) {
            counter("weft.send.waits", "Times that a send had to wait", source, awaited + "Stalls")
                    .tag("for", awaited)
                    .register(registry);
        }
        gauge("weft.workers", "Open workers", source, _ -> 1).register(registry);
        gauge(
                        "weft.workers.stalled",
                        "Workers that are stalled",
                        source,
                        worker -> worker.stall().isEmpty() ? 0 : 1)
                .register(registry);
        gauge("weft.endpoints", "Endpoints that have not ended", source, count("endpoints"))
                .register(registry);
        gauge(
                        "weft.endpoints.stalled",
                        "Endpoints that are stalled",
                        source,
                        worker -> worker.endpoints().stream()
                                .filter(endpoint -> !endpoint.stall().isEmpty())
                                .count())
                .register(registry);
        gauge(
                        "weft.operations.pending",
                        "Operations that wait for a peer or a transport",
                        source,
                        count("pendingOperations"))
                .register(registry);
        gauge(
                        "weft.messages.unexpected",
                        "Tagged messages that wait for a receive",
                        source,
                        count("unexpectedMessages"))
                .register(registry);
        gauge("weft.memory.pending", "Bytes of unfinished sends and puts", source, count("pendingBytes"))
                .baseUnit(BaseUnits.BYTES)
                .register(registry);
        gauge("weft.memory.held", "Bytes that have arrived and not been received", source, count("heldBytes"))
                .baseUnit(BaseUnits.BYTES)
                .register(registry);
        longest(
                        "weft.progress.pause.max",
                        "The longest time since a worker's last progress",
                        source,
                        count("sinceProgressMillis"))
                .register(registry);
        longest(
                        "weft.operations.wait.max",
                        "The wait of the oldest operation",
                        source,
                        worker -> worker.endpoints().stream()
                                .mapToLong(endpoint -> endpoint.statistics().getOrDefault("oldestWaitMillis", 0L))
                                .max()
                                .orElse(0))
                .register(registry);
    }

    private static ToLongFunction<Snapshot.OfWorker> count(String name) {
        return worker -> worker.statistics().getOrDefault(name, 0L);
    }

    private static FunctionCounter.Builder<Source> counter(
            String name, String description, Source source, String total) {
        return FunctionCounter.builder(name, source, each -> each.get().totals().getOrDefault(total, 0L))
                .description(description);
    }

    private static Gauge.Builder<?> gauge(
            String name, String description, Source source, ToLongFunction<Snapshot.OfWorker> value) {
        return Gauge.builder(
                        name,
                        () -> source.get().workers().stream().mapToLong(value).sum())
                .description(description);
    }

    private static TimeGauge.Builder<?> longest(
            String name, String description, Source source, ToLongFunction<Snapshot.OfWorker> millis) {
        return TimeGauge.builder(
                        name,
                        () -> source.get().workers().stream()
                                .mapToLong(millis)
                                .max()
                                .orElse(0),
                        TimeUnit.MILLISECONDS)
                .description(description);
    }
}
