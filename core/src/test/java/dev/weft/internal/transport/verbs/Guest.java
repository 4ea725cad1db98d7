package dev.weft.internal.transport.verbs;

import dev.weft.Config;
import dev.weft.testing.Commands;
import java.util.List;

/**
 * The network of the guest that {@code bin/with-rdma} boots. The suites named {@code Guest...} run only there. Its own
 * device talks only to itself, so this adds two more at the ends of a cable that can lose packets.
 */
final class Guest {
    private static final String CABLE = """
            modprobe -a veth sch_netem
            ip link add cable1 mtu 4200 type veth peer name cable2 mtu 4200
            for end in 1 2; do
                echo 1 >/proc/sys/net/ipv4/conf/cable$end/accept_local
                ip address add 203.0.113.$end/24 dev cable$end
                ip link set cable$end up
                rdma link add rxe$end type rxe netdev cable$end
            done
            """;

    private static boolean cabled;

    private Guest() {}

    /** Limits RDMA to the device at one end, 1 or 2, which sends a lost packet again soon. */
    static Config atEnd(int end, Config config) {
        layCable();
        return config.with("UCX_NET_DEVICES", "lo,rxe" + end + ":1").with("UCX_RC_TIMEOUT", "30ms");
    }

    /** Makes each end lose this share of the packets that it sends. */
    static void lose(int percent) {
        layCable();
        shell("for end in 1 2; do tc qdisc replace dev cable$end root netem loss " + percent + "%; done");
    }

    /** Returns how many packets the cable has lost. */
    static long losses() {
        return Long.parseLong(shell("tc -s qdisc show dev cable1 | sed -n 's/.*dropped \\([0-9]*\\).*/\\1/p'")
                .strip());
    }

    private static void layCable() {
        if (!cabled) {
            // The guest's own interface shows that this is no real host's network.
            shell("ip link show rdma0\n" + CABLE);
            cabled = true;
        }
    }

    private static String shell(String script) {
        return Commands.run(List.of("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin\n" + script));
    }
}
