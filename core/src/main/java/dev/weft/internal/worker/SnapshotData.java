package dev.weft.internal.worker;

import dev.weft.Snapshot;
import java.util.List;
import java.util.Map;

/** A {@link Snapshot}. */
public record SnapshotData(Map<String, Long> totals, List<Snapshot.OfWorker> workers) implements Snapshot {
    public record WorkerData(
            String name, String thread, String stall, Map<String, Long> statistics, List<Snapshot.OfEndpoint> endpoints)
            implements Snapshot.OfWorker {}

    public record EndpointData(
            String peer,
            String state,
            List<String> lanes,
            String oldestOperation,
            String stall,
            Map<String, Long> statistics)
            implements Snapshot.OfEndpoint {}
}
