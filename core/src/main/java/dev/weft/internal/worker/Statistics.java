package dev.weft.internal.worker;

import dev.weft.internal.session.Session;
import dev.weft.internal.session.Traffic;
import dev.weft.internal.session.WorkerState;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Collects the counts of a worker or an endpoint when they are asked for, so that the data path only increments. */
final class Statistics {
    private Statistics() {}

    static Map<String, Long> read(Engine engine) {
        return engine.requests.guard.callEvenIfClosed(() -> of(engine));
    }

    static Map<String, Long> read(Session session) {
        return session.worker.requests.guard.callEvenIfClosed(() -> of(session));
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
        session.lanes.describe(counts);
        return Collections.unmodifiableMap(counts);
    }

    static Map<String, Long> of(Engine engine) {
        WorkerState worker = engine.state;
        Traffic traffic = new Traffic();
        traffic.add(worker.pastTraffic);
        long endpoints = 0;
        long pendingOperations = 0;
        long pendingBytes = 0;
        for (int slot = 0; slot < worker.sessions.slots(); slot++) {
            Session session = worker.sessions.at(slot);
            if (session != null) {
                traffic.add(session.traffic);
                endpoints += session.isAnonymous() ? 0 : 1;
                pendingOperations += session.operations.count();
                pendingBytes += session.operations.pendingBytes();
            }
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
        return Collections.unmodifiableMap(counts);
    }
}
