package dev.weft.cli.check;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Chooses what to do about a failure, by the words of its status and detail. The first rule that matches wins. Weft may reword
 * a detail, so each list ends in advice that needs none.
 */
final class Remedies {
    private static final String BUG = "Please report this as a bug in Weft, with this whole report.";
    private static final String SLOW = "On a very slow host or link, raise --timeout.";
    private static final String FIREWALL =
            "Set UCX_TCP_PORT_RANGE, such as 7000-7100, on both hosts, and let those TCP ports"
                    + " through both firewalls in both directions.";
    private static final String EXCLUDE =
            "If a port is not meant to reach the other host, leave it out of UCX_NET_DEVICES.";

    private static final Pattern NO_PATH = Pattern.compile("unreachable|timed out|connection refused");

    private record Rule(Pattern words, String remedy) {
        Rule(String words, String remedy) {
            this(Pattern.compile(words, Pattern.CASE_INSENSITIVE), remedy);
        }
    }

    private static final List<Rule> ANYWHERE = List.of(
            new Rule(
                    "wrong data|TLS has refused a record",
                    "Bytes changed on their way, so do not use this route. Look for errors in ethtool -S or rdma statistic, and"
                            + " try with offloads off (ethtool -K) or another cable. If they are clean: " + BUG),
            new Rule(
                    "authentication failed",
                    "Give both ends the same WEFT_SECRET or WEFT_SECRET_FILE, or neither. weft secret makes one."),
            new Rule(
                    "ulimit -l|cannot pin",
                    "Raise the locked-memory limit on that host: ulimit -l unlimited, memlock in /etc/security/limits.conf,"
                            + " LimitMEMLOCK=infinity under systemd, or --ulimit memlock=-1 for Docker."),
            new Rule("too many open files", "Raise ulimit -n on that host."),
            new Rule(
                    "every port of",
                    "Widen UCX_TCP_PORT_RANGE on that host, or stop what holds its ports; ss -ltnp lists them."),
            new Rule(
                    "versions of RoCE|IPv4 and the other IPv6|no address at UCX_IB_GID_INDEX",
                    "Set UCX_IB_GID_INDEX on each host to an address of the same RoCE version and IP family. They are listed"
                            + " in /sys/class/infiniband/DEVICE/ports/PORT/gids and gid_attrs/types."),
            new Rule(
                    "share no partition",
                    "Have the subnet manager give both ports the same partition key, at least one as a full member. Compare"
                            + " /sys/class/infiniband/DEVICE/ports/PORT/pkeys."),
            new Rule(
                    "different InfiniBand subnets|InfiniBand and the other RoCE",
                    "These ports are on different fabrics. Compare ibstat on both hosts, and name ports of one fabric in"
                            + " UCX_NET_DEVICES."));

    private static final List<Rule> CONTROL = List.of(
            new Rule("no host named", "Check the name, or give one of the addresses that weft check printed there."),
            new Rule("another version", "Install the same release of Weft on both hosts."),
            new Rule(
                    "connection refused",
                    "Start weft check on the other host first, with the same -p. If it is running, let that TCP port through"
                            + " the firewall."),
            new Rule(
                    "not weft check|protocol error|rejected|cannot connect.*connection reset",
                    "Another program has that port. Start weft check there with a free -p, and give the same here."),
            new Rule(
                    "cannot connect",
                    "Check the address and the route, let that TCP port through the firewall, and make sure that it is"
                            + " weft check that listens there."),
            new Rule(
                    "said nothing",
                    "Make sure that it is weft check that listens there, that it has not been stopped, and that the link is"
                            + " up. " + SLOW));

    private static final List<Rule> RDMA_PORT = List.of(
            new Rule(
                    "WEFT_ALLOW_UNENCRYPTED",
                    "RDMA sends in the clear. If you trust that network, set WEFT_ALLOW_UNENCRYPTED=rc_verbs on both hosts."),
            new Rule(
                    "exclude|UCX_TLS", "Name the transport in UCX_TLS and the port in UCX_NET_DEVICES, or unset them."),
            new Rule(
                    "libibverbs|cannot open",
                    "Install rdma-core (libibverbs1 and ibverbs-providers), load ib_uverbs, and let this user or container"
                            + " open /dev/infiniband. ibv_devinfo must list the port."),
            new Rule(
                    "not active",
                    "Check the cable and the switch port with ibstat or rdma link. InfiniBand needs a subnet manager, such"
                            + " as opensm, and RoCE needs its Ethernet interface up."),
            new Rule("no address", "Give the port's Ethernet interface an IP address in this network namespace."),
            new Rule(
                    "portable|native access", "RDMA needs Linux, --enable-native-access, and no -Ddev.weft.portable."));

    private Remedies() {}

    static boolean meansNoPath(String cause) {
        return NO_PATH.matcher(cause).find();
    }

    static String forControl(String cause) {
        return match(ANYWHERE, cause)
                .or(() -> match(CONTROL, cause))
                .orElse(
                        "The other end has died or been cut off. See what it printed, and its system's log. If it crashed: "
                                + BUG);
    }

    static String forRdmaPort(String problem) {
        return match(ANYWHERE, problem)
                        .or(() -> match(RDMA_PORT, problem))
                        .orElse("Load the adapter's driver, so that rdma link lists the port.")
                + " To check only TCP, set UCX_TLS=tcp.";
    }

    static String forTrial(String transport, String step, String cause) {
        return match(ANYWHERE, cause).orElseGet(() -> {
            if (cause.contains("no such device")) {
                return "Name a usable transport in UCX_TLS, and its device in UCX_NET_DEVICES. weft info -d lists them.";
            } else if (transport.equals("mailbox") || transport.equals("uct/posix") || transport.equals("uct/sysv")) {
                return "Run both ends as one user, in one network namespace, with free memory. UCX_TLS=^sm turns shared"
                        + " memory off.";
            } else if (!meansNoPath(cause) && !cause.contains("connection reset")) {
                return BUG;
            }
            boolean connecting = step.startsWith(Trial.CONNECT);
            return Port.isRdma(transport) ? forRdma(connecting, cause) : forTcp(connecting);
        });
    }

    private static String forRdma(boolean connecting, String cause) {
        if (!connecting) {
            return "The devices reach each other, but packets are lost. Give both interfaces and the switches the same MTU"
                    + " (ibv_devinfo shows active_mtu). On RoCE, set UCX_IB_TRAFFIC_CLASS to the lossless class, which is"
                    + " its DSCP times 4; on InfiniBand, check UCX_IB_SL. " + SLOW;
        } else if (cause.contains("peer's device")) {
            return "The hosts talk over TCP, but the devices do not reach each other. On RoCE, choose addresses of one network"
                    + " with UCX_IB_GID_INDEX, let UDP port 4791 through, and set UCX_IB_TRAFFIC_CLASS to a class that the"
                    + " switches carry. On InfiniBand, compare the partition keys and UCX_IB_SL. Try the same ports with"
                    + " ibv_rc_pingpong. " + EXCLUDE;
        }
        return "RDMA connects through a TCP port, which on RoCE is at the port's own address. Check that with ping. "
                + FIREWALL + " " + EXCLUDE;
    }

    private static String forTcp(boolean connecting) {
        return connecting
                ? "The control port is reachable, but a worker's data port is not. " + FIREWALL + " " + EXCLUDE
                : "The connection was made, and then stalled or broke. Give both interfaces and the path the same MTU (try"
                        + " ping -M do -s 8972 for 9000), and look for a firewall that cuts connections. " + SLOW;
    }

    private static Optional<String> match(List<Rule> rules, String cause) {
        return rules.stream()
                .filter(rule -> rule.words().matcher(cause).find())
                .map(Rule::remedy)
                .findFirst();
    }
}
