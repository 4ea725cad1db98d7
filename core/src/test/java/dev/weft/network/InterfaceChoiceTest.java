package dev.weft.network;

import static dev.weft.network.TwoHosts.OVER_TCP;
import static dev.weft.network.TwoHosts.ask;
import static dev.weft.network.TwoHosts.connect;
import static dev.weft.network.TwoHosts.listen;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ChildJvm;
import dev.weft.testing.Namespace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hosts with misleading interfaces, or with IPv6. */
@Tag("extended")
class InterfaceChoiceTest {
    private final TwoHosts hosts = new TwoHosts();

    @AfterEach
    void close() {
        hosts.close();
    }

    @Test
    void s18_worksUnconfiguredAmongDecoysAndListsWhatItTried() {
        addDecoys(hosts.left, "10.244.0.0/32");
        addDecoys(hosts.right, "10.244.1.0/32");
        hosts.left.link("eth0", "10.1.0.1/24", hosts.right, "10.1.0.2/24");
        ChildJvm server = hosts.start(hosts.left);
        ChildJvm client = hosts.start(hosts.right);

        assertThat(connect(client, server)).isEqualTo(OVER_TCP);
        assertThat(connect(client, "10.1.0.1", listen(server, "0.0.0.0"))).isEqualTo(OVER_TCP);

        hosts.right.run("ip link set eth0 down");
        assertThat(connect(client, server))
                .startsWith("unreachable")
                .contains("172.17.0.1", "the address of docker0", "10.244.0.0", "10.1.0.1", "no route");
    }

    @Test
    void s18_aSilentRouteDoesNotDiscardAGoodOne() {
        hosts.left.link("eth0", "10.1.0.1/24", hosts.right, "10.1.0.2/24");
        hosts.left.link("eth1", "10.2.0.1/24", hosts.right, "10.2.0.2/24");
        hosts.left.dropIncoming("eth0", 100);
        assertThat(connect(hosts.start(hosts.right), hosts.start(hosts.left))).isEqualTo(OVER_TCP);
    }

    @Test
    void s18_usesABridgeOnlyOnRequest() {
        hosts.left.run("ip link add bridge0 type bridge");
        hosts.left.configure("bridge0", "172.18.0.1/16");
        hosts.left.awaitRunning("bridge0");
        ChildJvm plain = hosts.start(hosts.left);
        ChildJvm asked = hosts.start(hosts.left, "UCX_NET_DEVICES", "bridge0");
        plain.tell("devices");
        asked.tell("devices");
        assertThat(plain.expect("bridge0:")).contains("it is a bridge", "UCX_TCP_BRIDGE_ENABLE");
        assertThat(asked.expect("bridge0:")).isEqualTo("usable");
    }

    @Test
    void s19_worksWithNoIpv4AtAll() {
        hosts.left.link("eth0", "fd00::1/64", hosts.right, "fd00::2/64");
        hosts.left.run("ip -4 address flush dev lo");
        hosts.right.run("ip -4 address flush dev lo");
        ChildJvm server = hosts.start(hosts.left);
        ChildJvm client = hosts.start(hosts.right);

        assertThat(connect(client, server)).isEqualTo(OVER_TCP);
        assertThat(connect(client, "fd00::1", listen(server, "::"))).isEqualTo(OVER_TCP);
        assertThat(ask(server, "listen 10.1.0.1")).contains("cannot listen on 10.1.0.1");
    }

    @Test
    void s19_neverWidensABindAndTakesIpv4ClientsOnTheIpv6Wildcard() {
        hosts.left.link("eth0", "10.1.0.1/24", hosts.right, "10.1.0.2/24");
        hosts.left.run("echo 1 > /proc/sys/net/ipv6/bindv6only");
        ChildJvm server = hosts.start(hosts.left);
        ChildJvm neighbour = hosts.start(hosts.left, "UCX_TLS", "tcp");
        ChildJvm client = hosts.start(hosts.right);

        String port = listen(server, "::1");
        assertThat(connect(neighbour, "::1", port)).isEqualTo(OVER_TCP);
        assertThat(connect(neighbour, "127.0.0.1", port)).contains("refused");
        assertThat(connect(client, "10.1.0.1", port)).contains("refused");
        assertThat(connect(client, "10.1.0.1", listen(server, "::"))).isEqualTo(OVER_TCP);
    }

    @Test
    void s19_aLinkLocalAddressWorksWithItsScopeAndFailsClearlyWithout() {
        hosts.left.link("eth0", "fe80::1/64", hosts.right, "fe80::2/64");
        ChildJvm server = hosts.start(hosts.left, "UCX_NET_DEVICES", "eth0");
        ChildJvm client = hosts.start(hosts.right);

        String port = listen(server, "fe80::1%eth0");
        assertThat(connect(client, "fe80::1%eth0", port)).isEqualTo(OVER_TCP);
        assertThat(connect(client, "fe80::1", port)).contains("link-local");
    }

    /** They come before the real interface, and lead nowhere. */
    private static void addDecoys(Namespace host, String flannel) {
        host.run("ip link add docker0 type veth peer name flannel.1");
        host.configure("docker0", "172.17.0.1/16");
        host.configure("flannel.1", flannel);
        host.awaitRunning("docker0");
        host.awaitRunning("flannel.1");
    }
}
