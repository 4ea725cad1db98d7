package dev.weft.internal.config;

import java.util.List;
import java.util.Set;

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
            "The traffic class. On RoCE v2, auto means the port's own, or else 106, which is UCX's; elsewhere 0.");

    public static final Setting<Long> PARTITION = GROUP.declareNonFatal(
            "UCX_IB_PKEY",
            "auto",
            new PartitionKeySyntax(),
            "The InfiniBand partition. auto takes the port's first with full membership, or else its first.");

    /** The MTU as libibverbs numbers them, or 0 for the port's. */
    public static final Setting<Integer> PATH_MTU = GROUP.declareNonFatal(
            "UCX_IB_PATH_MTU",
            "default",
            new Choice<Integer>("default, 512, 1024, 2048 or 4096")
                    .means(0, "default")
                    .means(2, "512")
                    .means(3, "1024")
                    .means(4, "2048")
                    .means(5, "4096"),
            "The longest packet. default is the port's active MTU, which no value exceeds.");

    public static final Setting<Boolean> IS_GLOBAL = GROUP.declareNonFatal(
            "UCX_IB_IS_GLOBAL",
            "n",
            Choice.yesOrNo(),
            "Whether InfiniBand packets have a global route header even if neither port requires one.");

    public static final Setting<Long> HOP_LIMIT = GROUP.declareNonFatal(
            "UCX_IB_HOP_LIMIT",
            "255",
            Quantity.count().atMost("255").lenient(),
            "The hop limit of packets that have a global route header, as all of RoCE's do.");

    /** Whether to ask a device for something. */
    public enum Wish {
        NO,
        AUTO,
        YES
    }

    public static final Setting<Wish> RELAXED_ORDERING = GROUP.declareNonFatal(
            "UCX_IB_PCI_RELAXED_ORDERING",
            "auto",
            Choice.yesOrNo("y, n, try or auto", Wish.YES, Wish.NO)
                    .means(Wish.YES, "try")
                    .means(Wish.AUTO, "auto"),
            "Whether the device may reorder its writes to memory that peers cannot write. auto means on AMD processors.");

    public static final Setting<Wish> DEVICE_ATOMICS = GROUP.declareNonFatal(
            "UCX_ATOMIC_MODE",
            "guess",
            new Choice<Wish>("cpu, device or guess")
                    .means(Wish.NO, "cpu")
                    .means(Wish.YES, "device")
                    .means(Wish.AUTO, "guess"),
            "What does Weft peers' 64-bit atomics on this side's regions. guess means the RDMA device only if it is"
                    + " atomic towards the processor.");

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
            "4096",
            Quantity.count().atLeast("64").atMost("16384"),
            "The most pinned 8 KiB receive buffers for each worker and port. They are added 512 at a time, as needed.");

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

    /** UCX also takes each of its InfiniBand settings with the prefix of a transport. */
    private static final List<String> NATIVE_PREFIXES = List.of("UCX_IB_", "UCX_RC_", "UCX_RC_VERBS_");

    private static final String ROUTING = """
            ADDR_TYPE AR_ENABLE FLID_ROUTE GID_INDEX GID_NDEV HOP_LIMIT IS_GLOBAL LID_PATH_BITS NUM_PATHS PATH_MTU PKEY
            REVERSE_SL ROCE_LOCAL_SUBNET ROCE_PATH_FACTOR ROCE_REACHABILITY_MODE ROCE_SUBNETS ROCE_SUBNET_PREFIX_LEN SL
            SUBNET_PREFIX TRAFFIC_CLASS""";

    private VerbsKeys() {}

    /** Warns of each given setting that changes how native UCX's packets travel, but not Weft's. */
    public static void warnOfIgnoredRouting(Settings settings) {
        Set<String> given = settings.config().given().keySet();
        for (String stem : ROUTING.split("\\s+", -1)) {
            String honoured = NATIVE_PREFIXES.getFirst() + stem;
            for (String prefix : NATIVE_PREFIXES) {
                String name = prefix + stem;
                if (given.contains(name) && Catalog.find(name) == null) {
                    String remedy = Catalog.find(honoured) == null ? "" : "; set " + honoured;
                    settings.log()
                            .warnOnce(
                                    name,
                                    "Weft's rc_verbs ignores " + name + ", which changes the routes of native UCX"
                                            + remedy);
                }
            }
        }
    }
}
