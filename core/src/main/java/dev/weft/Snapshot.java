package dev.weft;

import dev.weft.internal.worker.Monitor;
import dev.weft.internal.worker.SnapshotData;
import java.util.List;
import java.util.Map;

/**
 * What this process's workers and endpoints are doing. Any thread may take one, also while a worker is stuck, and no worker
 * waits for that. So numbers that change together may be a moment apart, and times are exact to half a second. Immutable.
 * The manual's page on monitoring lists the names in the maps; later releases may add some.
 */
public sealed interface Snapshot permits SnapshotData {
    /** One worker. */
    sealed interface OfWorker permits SnapshotData.WorkerData {
        /** Returns the id by which its peers' messages name it. */
        String name();

        /** Returns the name of the thread that has used it last. */
        String thread();

        /** Returns why it is stalled, or an empty string. */
        String stall();

        /** Returns {@link Worker#statistics()}, with rates and times. */
        Map<String, Long> statistics();

        /** Returns its endpoints that have not ended. */
        List<OfEndpoint> endpoints();
    }

    /** One endpoint. */
    sealed interface OfEndpoint permits SnapshotData.EndpointData {
        /** Returns the peer's name in messages: its socket address, or its worker's name. */
        String peer();

        /** Returns {@code connecting}, {@code connected} or {@code closing}. */
        String state();

        /** Returns {@link Endpoint#lanes()}. */
        List<String> lanes();

        /** Returns the operation that has been first in a queue for longest and what it waits for, or an empty string. */
        String oldestOperation();

        /** Returns why it is stalled, or an empty string. */
        String stall();

        /** Returns {@link Endpoint#statistics()}, with rates and times. */
        Map<String, Long> statistics();
    }

    /** Takes one. */
    static Snapshot take() {
        return Monitor.snapshot();
    }

    /** Returns the sum of each count of traffic over all workers, the closed ones too. */
    Map<String, Long> totals();

    /** Returns the workers that are open. */
    List<OfWorker> workers();
}
