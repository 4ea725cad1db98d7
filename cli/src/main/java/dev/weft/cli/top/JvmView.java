package dev.weft.cli.top;

import java.util.List;
import java.util.Map;

/**
 * What one JVM has answered. Its JSON form is the output of {@code --json}.
 *
 * @param problem why it has no workers here, or empty
 */
public record JvmView(long pid, String command, String problem, List<Worker> workers) {
    /** The fields of a {@link dev.weft.Snapshot.OfWorker}. */
    public record Worker(
            String name, String thread, String stall, Map<String, Long> statistics, List<Endpoint> endpoints) {}

    /** The fields of a {@link dev.weft.Snapshot.OfEndpoint}. */
    public record Endpoint(
            String peer,
            String state,
            List<String> lanes,
            String oldestOperation,
            String stall,
            Map<String, Long> statistics) {}
}
