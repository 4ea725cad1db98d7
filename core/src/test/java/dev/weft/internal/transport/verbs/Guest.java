package dev.weft.internal.transport.verbs;

import dev.weft.Config;
import dev.weft.testing.Commands;
import java.util.List;

/**
 * The network of the guest that {@code bin/with-rdma} boots. The suites named {@code Guest...} run only there. The
 * guest's own device talks only to itself, so this adds two more at the ends of a veth link that can lose packets.
 */
final class Guest {
    private static final String CREATE_LINK = """
            modprobe -a veth sch_netem
            ip link add veth1 mtu 4200 type veth peer name veth2 mtu 4200
            for end in 1 2; do
                echo 1 >/proc/sys/net/ipv4/conf/veth$end/accept_local
                ip address add 203.0.113.$end/24 dev veth$end
                ip link set veth$end up
                rdma link add rxe$end type rxe netdev veth$end
            done
            """;

    private static boolean linkCreated;

    private Guest() {}

    /** Limits RDMA to the device at one end, 1 or 2, and shortens its retransmission timeout. */
    static Config atEnd(int end, Config config) {
        createLink();
        return config.with("UCX_NET_DEVICES", "lo,rxe" + end + ":1").with("UCX_RC_TIMEOUT", "30ms");
    }

    /** Makes each end lose this share of the packets that it sends. */
    static void lose(int percent) {
        createLink();
        shell("for end in 1 2; do tc qdisc replace dev veth$end root netem loss " + percent + "%; done");
    }

    /** Takes the link down at both ends, or brings it up again. */
    static void setLink(boolean up) {
        shell("for end in 1 2; do ip link set veth$end " + (up ? "up" : "down") + "; done");
    }

    /** Returns how many packets the veth has lost. */
    static long losses() {
        return Long.parseLong(shell("tc -s qdisc show dev veth1 | sed -n 's/.*dropped \\([0-9]*\\).*/\\1/p'")
                .strip());
    }

    private static void createLink() {
        if (!linkCreated) {
            // Only the guest has rdma0, so this fails before it could change a real host's network.
            shell("ip link show rdma0\n" + CREATE_LINK);
            linkCreated = true;
        }
    }

    private static String shell(String script) {
        return Commands.run(List.of("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin\n" + script));
    }
}
