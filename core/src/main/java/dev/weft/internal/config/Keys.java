package dev.weft.internal.config;

import java.lang.System.Logger.Level;

/** The settings that belong to no single transport. */
public final class Keys {
    static final SettingGroup GROUP = new SettingGroup("General");

    public static final Setting<TransportList> TLS =
            GROUP.declare("UCX_TLS", "all", TransportList.SYNTAX, "The transports that may be used.");

    public static final Setting<DeviceList> NET_DEVICES = GROUP.declare(
            "UCX_NET_DEVICES",
            "all",
            DeviceList.NETWORK,
            "The network interfaces and RDMA ports that may be used, such as eth0 or mlx5_0:1.");

    public static final Setting<DeviceList> SHM_DEVICES = GROUP.declare(
            "UCX_SHM_DEVICES", "all", DeviceList.IN_MEMORY, "An empty value turns the mailbox transport off.");

    public static final Setting<DeviceList> SELF_DEVICES = GROUP.declare(
            "UCX_SELF_DEVICES", "all", DeviceList.IN_MEMORY, "An empty value turns the self transport off.");

    public static final Setting<Long> RNDV_THRESH = GROUP.declare(
            "UCX_RNDV_THRESH",
            "auto",
            new Threshold(),
            "The size from which a message waits for its receive (rendezvous) instead of being sent at once."
                    + " With intra:SIZE,inter:SIZE the lower size applies.");

    public static final Setting<Long> ZCOPY_THRESH = GROUP.declare(
            "UCX_ZCOPY_THRESH",
            "auto",
            new Threshold(),
            "The size from which a payload is sent from the caller's buffer instead of being copied first.");

    public static final Setting<Long> MAX_RNDV_RAILS = GROUP.declare(
            "UCX_MAX_RNDV_RAILS",
            "auto",
            Quantity.count().atLeast("1").orAuto().orInfinite().lenient(),
            "The most links over which a connection spreads its data. auto uses all that make it faster."
                    + " With 1, it keeps to one socket on the link that it began with.");

    public static final Setting<Boolean> CM_USE_ALL_DEVICES = GROUP.declare(
            "UCX_CM_USE_ALL_DEVICES",
            "y",
            Choice.yesOrNo(),
            "Whether a connection made through a listener may move to a device other than the one that it connected to.");

    public static final Setting<Long> RECEIVE_BUDGET = GROUP.declare(
            "WEFT_RECEIVE_BUDGET",
            "256m",
            Quantity.size().atLeast("64k").orInfinite(),
            "The memory that one worker may use for messages that have not been received yet. A peer's sends wait once"
                    + " it has used its share. Workers that use the default are also limited, together, to a third of"
                    + " the JVM's maximum heap size.");

    public static final Setting<Long> CONNECT_TIMEOUT = GROUP.declare(
            "WEFT_CONNECT_TIMEOUT", "60s", timeout(), "How long an endpoint may take to connect before it fails.");

    public static final Setting<Long> CLOSE_TIMEOUT = GROUP.declare(
            "WEFT_CLOSE_TIMEOUT", "30s", timeout(), "How long a graceful close waits for the peer before it fails.");

    public static final Setting<Long> PEER_TIMEOUT = GROUP.declare(
            "WEFT_PEER_TIMEOUT",
            "30s",
            timeout(),
            "How long a peer's host may be unreachable before the endpoint fails. A paused process on a reachable host never times out.");

    public static final Setting<Long> LIVENESS_TIMEOUT = GROUP.declare(
            "WEFT_LIVENESS_TIMEOUT",
            "inf",
            timeout(),
            "How long a Weft peer's worker may make no progress before the endpoint fails. The peer then sends heartbeats.");

    public static final Setting<Long> STALL_TIME = GROUP.declare(
            "WEFT_STALL_TIME",
            "2s",
            timeout(),
            "How long a worker or an endpoint may be stuck before it counts as stalled, and is reported. That changes no outcome.");

    public static final Setting<Long> RESUME_TIMEOUT = GROUP.declare(
            "WEFT_RESUME_TIMEOUT",
            "0",
            Quantity.time().orInfinite(),
            "How long an endpoint survives the loss of its last lane, while it connects again. Both ends must set it.");

    public static final Setting<Long> SPIN_TIME = GROUP.declare(
            "WEFT_SPIN_TIME",
            "50us",
            Quantity.time().orInfinite(),
            "The longest that a wait polls before it sleeps. It polls only while recent waits were short.");

    public static final Setting<Level> LOG_LEVEL = GROUP.declareNonFatal(
            "UCX_LOG_LEVEL",
            "warn",
            new Choice<Level>("error, warn, info or debug; UCX's other levels count as the nearest of these")
                    .means(Level.ERROR, "error", "fatal")
                    .means(Level.WARNING, "warn", "diag")
                    .means(Level.INFO, "info")
                    .means(Level.DEBUG, "debug", "trace", "req", "data", "async", "func", "poll"),
            "What is logged, to the System.Logger named dev.weft.");

    public static final Setting<Boolean> PROTO_INFO = GROUP.declare(
            "UCX_PROTO_INFO",
            "n",
            new ProtocolInfoSyntax(),
            "Whether to log the lane and protocols that each endpoint chooses.");

    public static final Setting<Boolean> WARN_UNUSED_ENV_VARS = GROUP.declareNonFatal(
            "UCX_WARN_UNUSED_ENV_VARS",
            "y",
            Choice.yesOrNo(),
            "Whether to warn of unknown keys in the environment, system properties and ucx.conf.");

    private Keys() {}

    private static Quantity timeout() {
        return Quantity.time().atLeast("1ms").orInfinite();
    }
}
