package dev.weft.internal.worker;

import dev.weft.internal.session.Traffic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The rates of a worker's or an endpoint's traffic, over the time since the last look that is at least half a second old. */
final class Rates {
    private static final List<String> COUNTS =
            List.of("messagesSent", "messagesReceived", "bytesSent", "bytesReceived");

    private Traffic earlier = new Traffic();
    private Traffic recent = new Traffic();
    private long earlierNanos;
    private long recentNanos;

    Rates(long now) {
        earlierNanos = now;
        recentNanos = now;
    }

    void sample(Traffic traffic, long now) {
        if (now - recentNanos >= Monitor.PERIOD_NANOS) {
            Traffic spare = earlier;
            earlier = recent;
            earlierNanos = recentNanos;
            spare.set(traffic);
            recent = spare;
            recentNanos = now;
        }
    }

    /** Adds the rates to the counts that they are of. */
    void describe(Map<String, Long> statistics, long now) {
        Map<String, Long> before = new HashMap<>();
        earlier.describe(before);
        double seconds = Math.max(Monitor.PERIOD_NANOS, now - earlierNanos) / 1e9;
        for (String count : COUNTS) {
            statistics.put(
                    count + "PerSecond",
                    Math.round((statistics.getOrDefault(count, 0L) - before.getOrDefault(count, 0L)) / seconds));
        }
    }
}
