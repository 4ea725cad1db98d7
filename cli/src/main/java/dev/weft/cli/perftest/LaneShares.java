package dev.weft.cli.perftest;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Says how an endpoint's bytes were divided among its lanes. */
final class LaneShares {
    private LaneShares() {}

    /**
     * Returns nothing if the endpoint has only ever had one lane. An endpoint counts bytes only for the lanes that are
     * still open, so the others are just counted.
     */
    static Optional<String> describe(List<String> lanes, Map<String, Long> statistics) {
        long used = 1 + statistics.getOrDefault("lanesJoined", 0L);
        if (used == 1) {
            return Optional.empty();
        }
        long[] bytes = IntStream.range(0, lanes.size())
                .mapToLong(lane -> statistics.getOrDefault("lane" + lane + "BytesSent", 0L)
                        + statistics.getOrDefault("lane" + lane + "BytesReceived", 0L))
                .toArray();
        double total = (double) Math.max(1, LongStream.of(bytes).sum());
        String shares = IntStream.range(0, lanes.size())
                .mapToObj(lane ->
                        String.format(Locale.ROOT, "%s %.1f%%", lanes.get(lane), 100 * (double) bytes[lane] / total))
                .collect(Collectors.joining(", "));
        return Optional.of(String.format(
                Locale.ROOT,
                "lanes at the end: %s (used: %d, lost: %d, resumes: %d)",
                shares,
                used,
                statistics.getOrDefault("lanesLost", 0L),
                statistics.getOrDefault("resumes", 0L)));
    }
}
