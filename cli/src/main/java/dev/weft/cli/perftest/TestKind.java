package dev.weft.cli.perftest;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** ucx_perftest's UCP tests, with their numbers and default windows there. */
enum TestKind {
    TAG_LAT(11, Command.TAG, 1, "tag match latency"),
    TAG_BW(12, Command.TAG, 32, "tag match bandwidth"),
    TAG_SYNC_LAT(13, Command.TAG_SYNC, 1, "tag sync match latency"),
    TAG_SYNC_BW(14, Command.TAG_SYNC, 32, "tag sync match bandwidth"),
    UCP_PUT_LAT(15, Command.PUT, 1, "put latency"),
    UCP_PUT_BW(16, Command.PUT, 32, "put bandwidth"),
    UCP_GET(17, Command.GET, 1, "get latency / bandwidth / message rate"),
    UCP_ADD(18, Command.ADD, 1, "atomic add bandwidth / message rate"),
    UCP_FADD(19, Command.FETCH_ADD, 1, "atomic fetch-and-add latency / bandwidth / rate"),
    UCP_SWAP(20, Command.SWAP, 1, "atomic swap latency / bandwidth / rate"),
    UCP_CSWAP(21, Command.COMPARE_SWAP, 1, "atomic compare-and-swap latency / bandwidth / rate"),
    STREAM_BW(22, Command.STREAM, 1, "stream bandwidth"),
    STREAM_LAT(23, Command.STREAM, 1, "stream latency"),
    UCP_AM_LAT(24, Command.ACTIVE, 1, "am latency"),
    UCP_AM_BW(25, Command.ACTIVE, 32, "am bandwidth / message rate");

    /** The tests of UCX's lower layer, which has no counterpart in Weft's API. A test's number is its index. */
    static final List<String> UCT_NAMES = List.of(
            "am_lat", "put_lat", "add_lat", "get", "fadd", "swap", "cswap", "am_bw", "put_bw", "get_bw", "add_mr");

    /** Every test's name, at the index of its number. */
    static final List<String> ALL_NAMES =
            Stream.concat(UCT_NAMES.stream(), names().stream()).toList();

    final int number;
    final Command command;
    final int defaultWindow;
    final String description;

    TestKind(int number, Command command, int defaultWindow, String description) {
        this.number = number;
        this.command = command;
        this.defaultWindow = defaultWindow;
        this.description = description;
    }

    static Optional<TestKind> named(String name) {
        return Arrays.stream(values()).filter(kind -> kind.label().equals(name)).findFirst();
    }

    static List<String> names() {
        return Arrays.stream(values()).map(TestKind::label).toList();
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean isPingPong() {
        return name().endsWith("_LAT");
    }

    /** Tells whether an iteration waits for the peer's answer, so that its time is a latency and not an overhead. */
    boolean measuresLatency() {
        return description.contains("latency");
    }
}
