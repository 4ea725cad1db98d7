package dev.weft.internal.config;

/** The settings of the RDMA transport. */
public final class VerbsKeys {
    static final SettingGroup GROUP = new SettingGroup("RDMA");

    public static final Setting<Long> GID_INDEX = GROUP.declareNonFatal(
            "UCX_IB_GID_INDEX",
            "auto",
            Quantity.count().atMost("255").orAuto().lenient(),
            "The index of the port's address (GID) to use. auto prefers RoCE v2, and then IPv4.");

    public static final Setting<Long> SERVICE_LEVEL = GROUP.declareNonFatal(
            "UCX_IB_SL", "auto", Quantity.count().atMost("15").orAuto().lenient(), "The service level. auto means 0.");

    public static final Setting<Long> TRAFFIC_CLASS = GROUP.declareNonFatal(
            "UCX_IB_TRAFFIC_CLASS",
            "auto",
            Quantity.count().atMost("255").orAuto().lenient(),
            "The traffic class of RoCE packets. auto means 0.");

    public static final Setting<Long> TIMEOUT = GROUP.declareNonFatal(
            "UCX_RC_TIMEOUT",
            "1s",
            Quantity.time().atLeast("8us").lenient(),
            "The wait for an acknowledgement before a packet is sent again, rounded up to a power of two.");

    public static final Setting<Long> RETRY_COUNT = GROUP.declareNonFatal(
            "UCX_RC_RETRY_COUNT",
            "7",
            Quantity.count().atMost("7").lenient(),
            "How many times a packet is sent again before its endpoint fails.");

    public static final Setting<Long> RECEIVE_BUFFERS = GROUP.declare(
            "WEFT_RDMA_RECEIVE_BUFFERS",
            "512",
            Quantity.count().atLeast("64").atMost("16384"),
            "The number of pinned 8 KiB receive buffers for each worker and port, shared by all peers.");

    public static final Setting<Long> SEND_BUFFERS = GROUP.declare(
            "WEFT_RDMA_SEND_BUFFERS",
            "256",
            Quantity.count().atLeast("8").atMost("16384"),
            "The number of pinned 8 KiB send buffers for each worker and port, shared by all peers.");

    public static final Setting<Long> PROBE_TIMEOUT = GROUP.declare(
            "WEFT_RDMA_PROBE_TIMEOUT",
            "3s",
            Quantity.time().orInfinite(),
            "How long a Weft peer's host, and then its device, may take to answer before the next route is tried.");

    private VerbsKeys() {}
}
