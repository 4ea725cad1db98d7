package dev.weft.internal.worker;

import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Traffic;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Collects the counts of a worker or an endpoint when they are asked for, so that the data path only increments. */
final class Statistics {
    private Statistics() {}

    static Map<String, Long> of(Link link) {
        Map<String, Long> counts = new LinkedHashMap<>();
        link.traffic.describe(counts);
        counts.put("pendingOperations", (long) link.unfinished());
        counts.put("pendingBytes", link.pendingBytes());
        counts.put("heldBytes", link.account.held());
        counts.put("frameLimit", (long) link.outlet.frameLimit());
        counts.put("fragmentLength", (long) link.outlet.fragmentLength());
        counts.put("rendezvousThreshold", link.outlet.rendezvousThreshold());
        return Collections.unmodifiableMap(counts);
    }

    static Map<String, Long> of(Engine engine) {
        Hub hub = engine.hub;
        Traffic traffic = new Traffic();
        traffic.add(hub.pastTraffic);
        long endpoints = 0;
        long pendingOperations = 0;
        long pendingBytes = 0;
        for (int slot = 0; slot < hub.links.slots(); slot++) {
            Link link = hub.links.at(slot);
            if (link != null) {
                traffic.add(link.traffic);
                endpoints += link.isAnonymous() ? 0 : 1;
                pendingOperations += link.unfinished();
                pendingBytes += link.pendingBytes();
            }
        }
        Map<String, Long> counts = new LinkedHashMap<>();
        traffic.describe(counts);
        counts.put("pendingOperations", pendingOperations);
        counts.put("pendingBytes", pendingBytes);
        counts.put("heldBytes", hub.guard.isClosed() ? 0 : hub.budget.held());
        counts.put("promisedBytes", hub.budget.promised());
        counts.put("budgetBytes", hub.budget.limit);
        counts.put("endpoints", endpoints);
        counts.put("postedReceives", (long) engine.tags.postedCount());
        counts.put("unexpectedMessages", (long) engine.tags.unexpectedCount());
        counts.put("activeRequests", hub.activeRequests());
        counts.put("buffersInUse", (long) hub.pool.inUse());
        return Collections.unmodifiableMap(counts);
    }
}
