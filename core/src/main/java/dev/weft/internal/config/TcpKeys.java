package dev.weft.internal.config;

import java.util.List;

/** The settings of the TCP transport and of listeners. */
public final class TcpKeys {
    static final SettingGroup GROUP = new SettingGroup("TCP");

    /**
     * Native UCX overruns its buffer if a frame is too long, so the minimum is below any size that it can run with.
     * Weft thus never raises a size that a native peer also uses.
     */
    private static final Syntax<Long> SEGMENT =
            Quantity.size().atLeast("128").atMost("1g").lenientIfFinite();

    private static final Syntax<Long> SOCKET_BUFFER =
            Quantity.size().atMost("1g").orAuto().lenient();

    public static final Setting<Long> TX_SEG_SIZE = GROUP.declare(
            "UCX_TCP_TX_SEG_SIZE",
            "64k",
            SEGMENT,
            "The longest frame that is sent. A native peer's UCX_TCP_RX_SEG_SIZE must be at least this. The default is"
                    + " capped at UCX_TCP_RX_SEG_SIZE. For a Weft peer the size is at least 8k, and excludes headers.");

    public static final Setting<Long> RX_SEG_SIZE = GROUP.declare(
            "UCX_TCP_RX_SEG_SIZE",
            "64k",
            SEGMENT,
            "The longest frame that is accepted; frames of up to 8k always are. It must be at least a native peer's"
                    + " own segment sizes.");

    public static final Setting<PortRange> PORT_RANGE = GROUP.declare(
            "UCX_TCP_PORT_RANGE", "0", PortRange.SYNTAX, "The ports that a worker may listen on; 0 means any.");

    public static final Setting<List<String>> AF_PRIO = GROUP.declare(
            "UCX_TCP_AF_PRIO",
            "inet,inet6",
            new PreferenceList("inet", "inet6"),
            "The address families that may be used, the preferred one first.");

    public static final Setting<Boolean> BRIDGE_ENABLE = GROUP.declareNonFatal(
            "UCX_TCP_BRIDGE_ENABLE", "n", Choice.yesOrNo(), "Whether to use bridge interfaces, such as docker0.");

    public static final Setting<Boolean> CM_REUSEADDR = GROUP.declare(
            "UCX_TCP_CM_REUSEADDR",
            "y",
            Choice.yesOrNo().means(true, "try"),
            "Whether a listener may bind a port that closed connections still hold (SO_REUSEADDR).");

    public static final Setting<Boolean> GATHER = GROUP.declare(
            "WEFT_TCP_GATHER",
            "y",
            Choice.yesOrNo(),
            "Whether Nagle's algorithm may merge consecutive small sends when each is awaited before the next. It is"
                    + " used only with a Weft peer that acknowledges at once, so it delays a send by one round trip at most.");

    public static final Setting<Long> SNDBUF =
            GROUP.declare("UCX_TCP_SNDBUF", "auto", SOCKET_BUFFER, "The kernel's send buffer (SO_SNDBUF).");

    public static final Setting<Long> RCVBUF =
            GROUP.declare("UCX_TCP_RCVBUF", "auto", SOCKET_BUFFER, "The kernel's receive buffer (SO_RCVBUF).");

    public static final Setting<Long> KEEPIDLE = GROUP.declare(
            "UCX_TCP_KEEPIDLE",
            "auto",
            Quantity.time().orAuto().orInfinite().lenient(),
            "The idle time before the first keepalive probe. auto follows WEFT_PEER_TIMEOUT; inf sends none.");

    public static final Setting<Long> KEEPINTVL = GROUP.declare(
            "UCX_TCP_KEEPINTVL",
            "auto",
            Quantity.time().orAuto().orInfinite().lenient(),
            "The time between keepalive probes. auto follows WEFT_PEER_TIMEOUT; inf sends none.");

    public static final Setting<Long> KEEPCNT = GROUP.declare(
            "UCX_TCP_KEEPCNT",
            "auto",
            Quantity.count().atLeast("1").atMost("127").orAuto().orInfinite().lenient(),
            "The number of unanswered keepalive probes that fails a connection. auto follows WEFT_PEER_TIMEOUT; inf sends none.");

    /** Extra room for headers between Weft peers, so that a message of exactly one segment needs no second frame. */
    private static final int HEADER_ROOM = 64;

    /** Weft peers need this much for the longest header of an active message. */
    private static final int MIN_WEFT_SEGMENT_SIZE = 8192;

    private TcpKeys() {}

    /** Returns the longest body between Weft peers that a segment size allows. */
    public static int withHeaders(long segmentSize) {
        return Math.toIntExact(Math.max(segmentSize, MIN_WEFT_SEGMENT_SIZE) + HEADER_ROOM);
    }
}
