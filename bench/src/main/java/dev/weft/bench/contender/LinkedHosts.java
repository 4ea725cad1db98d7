package dev.weft.bench.contender;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A client's and a server's host, joined only by shaped links. On link N they are 10.9.N.1 and 10.9.N.2. */
final class LinkedHosts implements AutoCloseable {
    private static final String NEEDS_MPTCP = "a kernel with MPTCP, and iproute2 5.8 or later";
    private static final int CLIENT = 1;
    private static final int SERVER = 2;

    final Host client;
    final Host server;
    private final List<ShapedLink> links;
    private final Path scratch;

    private LinkedHosts(String name, List<ShapedLink> links, Testbed testbed) throws IOException {
        this.links = links;
        scratch = testbed.scratch();
        client = new Host(name + " client's host", testbed);
        server = new Host(name + " server's host", testbed);
    }

    static LinkedHosts create(String name, List<ShapedLink> links, Striping striping, Testbed testbed)
            throws IOException, InterruptedException {
        LinkedHosts hosts = new LinkedHosts(name, links, testbed);
        try {
            hosts.client.prepare();
            hosts.server.prepare();
            hosts.addLinks();
            if (striping == Striping.MPTCP) {
                hosts.addSubflows();
            }
            return hosts;
        } catch (IOException | InterruptedException failure) {
            hosts.close();
            throw failure;
        }
    }

    private void addLinks() throws IOException, InterruptedException {
        for (int index = 0; index < links.size(); index++) {
            String device = ShapedLink.device(index);
            client.run(
                    "ip link add " + device + " type veth peer name " + device + " netns " + server.pid(),
                    "a kernel with veth");
            configure(client, index, CLIENT);
            configure(server, index, SERVER);
        }
        for (Host host : List.of(client, server)) {
            // Until the kernel has noticed a carrier, a library would pass the link over. Asking about a link hastens
            // that.
            host.run(
                    "for link in /sys/class/net/link*; do until ip link show ${link##*/} | grep -q 'state UP'; do sleep 0.02; done; done",
                    "links that come up");
        }
    }

    private void configure(Host host, int index, int number) throws IOException, InterruptedException {
        String device = ShapedLink.device(index);
        Path shaping =
                Files.write(scratch.resolve("shaping.tc"), links.get(index).shaping(device));
        host.run(
                "tc -batch '" + shaping.toString().replace("'", "'\\''") + "'",
                "a kernel with sch_tbf, sch_htb and cls_bpf, and root if they are modules that are not loaded");
        host.run(
                "ip link set %1$s addrgenmode none && ip address add %2$s/24 dev %1$s && ip link set %1$s up"
                        .formatted(device, address(index, number)),
                "a kernel with IPv4 and IPv6");
    }

    /** The server announces each further link. Where flows are capped, each further subflow needs an address. */
    private void addSubflows() throws IOException, InterruptedException {
        for (Host host : List.of(client, server)) {
            host.run("ip mptcp limits set subflows 8 add_addr_accepted 8", NEEDS_MPTCP);
        }
        for (int index = 1; index < links.size(); index++) {
            server.run("ip mptcp endpoint add " + address(index, SERVER) + " signal", NEEDS_MPTCP);
        }
        for (int flow = 1; flow < links.getFirst().flowsToFill(); flow++) {
            client.run(
                    "ip address add %1$s/24 dev %2$s && ip mptcp endpoint add %1$s subflow"
                            .formatted(address(0, SERVER + flow), ShapedLink.device(0)),
                    NEEDS_MPTCP);
        }
    }

    /** Returns the server's address on the first link. */
    static String serverAddress() {
        return address(0, SERVER);
    }

    private static String address(int link, int number) {
        return "10.9." + link + "." + number;
    }

    @Override
    public void close() {
        client.close();
        server.close();
    }
}
