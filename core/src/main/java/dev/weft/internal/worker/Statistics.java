package dev.weft.internal.worker;

import dev.weft.internal.session.PublishedSessions;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.Traffic;
import dev.weft.internal.session.WorkerState;
import java.lang.invoke.VarHandle;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Collects the counts of a worker or an endpoint when they are asked for, so that the data path only increments. Any thread may
 * ask, and takes no lock that the data path uses, so counts that change together may be a moment apart.
 */
final class Statistics {
    private Statistics() {}

    private static final int ATTEMPTS = 3;

    /** Reads a structure that its owner may be changing, or may have been stopped halfway through changing. */
    static <T> T unsynchronized(Supplier<T> reader, T fallback) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try {
                VarHandle.acquireFence();
                return reader.get();
            } catch (RuntimeException changed) {
                Thread.onSpinWait();
            }
        }
        return fallback;
    }

    static Map<String, Long> of(Session session) {
        Map<String, Long> counts = new LinkedHashMap<>();
        session.traffic.describe(counts);
        counts.put("pendingOperations", (long) session.operations.count());
        counts.put("pendingBytes", session.operations.pendingBytes());
        counts.put("heldBytes", session.account.held());
        counts.put("frameLimit", (long) session.sendQueue.frameLimit());
        counts.put("fragmentLength", (long) session.sendQueue.fragmentLength());
        counts.put("rendezvousThreshold", session.sendQueue.rendezvousThreshold());
        counts.putAll(unsynchronized(
                () -> {
                    Map<String, Long> ofLanes = new LinkedHashMap<>();
                    session.lanes.describe(ofLanes);
                    return ofLanes;
                },
                Map.of()));
        return counts;
    }

    static Map<String, Long> of(Engine engine) {
        WorkerState worker = engine.state;
        PublishedSessions.Copy published = worker.published.copy();
        Traffic traffic = published.past();
        long endpoints = 0;
        long pendingOperations = 0;
        long pendingBytes = 0;
        for (Session session : published.sessions()) {
            traffic.add(session.traffic);
            endpoints += session.isAnonymous() ? 0 : 1;
            pendingOperations += session.operations.count();
            pendingBytes += session.operations.pendingBytes();
        }
        Map<String, Long> counts = new LinkedHashMap<>();
        traffic.describe(counts);
        counts.put("pendingOperations", pendingOperations);
        counts.put("pendingBytes", pendingBytes);
        counts.put("heldBytes", worker.requests.guard.isClosed() ? 0 : worker.budget.held());
        counts.put("promisedBytes", worker.budget.promised());
        counts.put("budgetBytes", worker.budget.limit);
        counts.put("endpoints", endpoints);
        counts.put("postedReceives", (long) engine.tags.postedCount());
        counts.put("unexpectedMessages", (long) engine.tags.unexpectedCount());
        counts.put("activeRequests", worker.requests.activeCount());
        counts.put("buffersInUse", (long) worker.pool.inUse());
        return counts;
    }
}
