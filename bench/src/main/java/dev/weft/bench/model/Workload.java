package dev.weft.bench.model;

import java.util.List;

/**
 * What two processes do.
 *
 * @param test one of ucx_perftest's names, or a suite's own. Libraries without tags run the two tagged tests with their
 *     ordinary messages
 * @param size the length of a message, or in the scale suite the number of items
 */
public record Workload(Transport transport, String test, long size) {
    public static final String PING_PONG = "tag_lat";
    public static final String ONE_WAY = "tag_bw";
    public static final String ACTIVE_PING_PONG = "ucp_am_lat";
    public static final String ACTIVE_ONE_WAY = "ucp_am_bw";
    public static final String STREAM_ONE_WAY = "stream_bw";

    /** Tagged messages that are sent from a region. */
    public static final String REGION_ONE_WAY = "region_bw";

    /** Round trips at {@link #PACED_RATE}, each timed from when it was due, so that a stall counts for all that it delays. */
    public static final String PACED = "paced";

    public static final long PACED_RATE = 100_000;

    private static final List<String> PREFIXES = List.of("", "K", "M", "G");

    /** Reads what {@link #toWords()} gave. */
    public static Workload fromWords(List<String> words) {
        return new Workload(Transport.valueOf(words.get(0)), words.get(1), Long.parseLong(words.get(2)));
    }

    public List<String> toWords() {
        return List.of(transport.name(), test, String.valueOf(size));
    }

    /** Returns a name such as {@code tcp/tag_bw/64K}. */
    public String id() {
        return transport.label() + "/" + test + "/" + abbreviate(size);
    }

    public boolean isPingPong() {
        return test.endsWith("_lat");
    }

    /** Returns a count that takes native UCX roughly this long. It is fixed, so that every contender gets the same. */
    public long iterations(double seconds) {
        boolean shared = transport == Transport.SHM;
        boolean waits = isPingPong() || (!shared && !test.endsWith("_bw"));
        double fixedNanos = shared ? (waits ? 200 : 50) : 9_000;
        double bytesPerNano = shared ? 8 : 1;
        double nanos = (fixedNanos + (double) size / bytesPerNano) * (waits ? 2 : 1);
        return Math.max(8, (long) (seconds * 1e9 / nanos));
    }

    /** Writes a size such as {@code 64 KiB}. */
    public static String spell(long size) {
        String text = abbreviate(size).replaceAll("(\\d)([KMG])", "$1 $2i");
        return text + (text.endsWith("i") ? "B" : " B");
    }

    /** Writes a whole multiple of 1,024 with K, M or G. */
    public static String abbreviate(long size) {
        int prefix = size == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(size) / 10, PREFIXES.size() - 1);
        return (size >> (10 * prefix)) + PREFIXES.get(prefix);
    }
}
