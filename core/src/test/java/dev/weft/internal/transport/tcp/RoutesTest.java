package dev.weft.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Config;
import dev.weft.Device;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.Host;
import dev.weft.internal.io.HostIdentity;
import dev.weft.internal.io.HostInterface;
import dev.weft.internal.io.HostInterface.Subnet;
import dev.weft.internal.io.linux.LinuxHost;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.TransportAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Entries, and the choice among them, on a host that exists only here. No socket is opened. */
class RoutesTest {
    private static final List<HostInterface> HOST = List.of(
            device("lo", "127.0.0.1", 8),
            device("first0", "10.1.0.1", 24),
            device("second0", "10.1.0.2", 24),
            device("decoy0", "172.17.0.1", 16),
            device("local0", "fe80::1", 64),
            new HostInterface("down0", false, false, List.of()));

    private static final TransportAddress FOREIGN_LOOPBACK = entry("0102b02d1f509b27f8fa580100f0", "a295");

    @Test
    void computesNativesHostIdentity() {
        HostIdentity identity = LinuxHost.identityOf("7a05b7bd-1400-4399-9a0d-1a2a9b3361b9\n", 4026532184L);
        for (String device : List.of("0102b02d1f509b27f8fa580100f0", "0102b02d1f509b27f8fa580100f000000000")) {
            assertThat(TcpEntry.decode(RawSocket.bytes(device), 1).owner()).isEqualTo(identity);
        }
        assertThat(LinuxHost.identityOf("7a05b7bd-1400-4399-9a0d-1a2a9b3361b9", 0xF0000080L))
                .isEqualTo(new HostIdentity(identity.host() & Long.MAX_VALUE, 0));
    }

    @Test
    void writesEntriesAsNativeDoes() {
        TransportAddress entry = TcpEntry.encode(
                new InetSocketAddress(InetAddress.ofLiteral("192.0.2.1"), 56391), LinuxHost.INSTANCE.identity());
        assertThat(entry.checksum()).isEqualTo(0x19CF);
        assertThat(entry.device()).isEqualTo(RawSocket.bytes("0002c0000201"));
        assertThat(entry.port()).isEqualTo(RawSocket.bytes("dc47"));
        assertThat(at("::1").device()).hasSize(18).startsWith(1, 10);
        assertThat(TcpEntry.decode(at("::1").device(), 1).owner().isSameAs(LinuxHost.INSTANCE.identity()))
                .isTrue();
    }

    @Test
    void prefersLoopbackForANeighbour() {
        assertThat(plan("all", at("172.17.0.1"), at("127.0.0.1"))).containsExactly("127.0.0.1", "172.17.0.1");
    }

    @Test
    void s18_skipsDecoysAndPrefersItsOwnSubnet() {
        assertThat(plan("all", at("172.17.0.1"), at("10.9.0.9"), at("10.1.0.9"), FOREIGN_LOOPBACK))
                .containsExactly("10.1.0.9", "10.9.0.9");
        assertThat(plan("all", at("172.17.0.1"), at("10.1.0.9"))).containsExactly("10.1.0.9");
    }

    @Test
    void connectsFromThePermittedDevice() {
        assertThat(plan("second0", at("10.9.0.9"), at("10.1.0.9"))).containsExactly("10.1.0.9 from 10.1.0.2");
    }

    @Test
    void s18_saysWhyEachAddressWasPassedOver() {
        assertThatThrownBy(() -> plan(
                        "lo",
                        at("172.17.0.1"),
                        at("10.1.0.9"),
                        at("fd00::9"),
                        entry("0002c0", "a295"),
                        entry("000200000000", "a295"),
                        FOREIGN_LOOPBACK))
                .hasMessageContainingAll(
                        "172.17.0.1:4711: the peer is elsewhere, but here that is the address of decoy0",
                        "10.1.0.9:4711: first0 is excluded by UCX_NET_DEVICES=lo",
                        "[fd00::9]:4711: there is no route",
                        "an entry is damaged, an entry is damaged",
                        "loopback of another host");
    }

    @Test
    void publishesLoopbackLastAndNoLinkLocalAddress() {
        assertThat(devices("all").candidates().stream().filter(candidate -> candidate.published() != null))
                .extracting(NetworkDevices.Candidate::name)
                .containsExactly("first0", "second0", "decoy0", "lo");
        assertThat(devices("all").report())
                .filteredOn(device -> device.problem().isPresent())
                .extracting(Device::name)
                .containsExactly("down0");
    }

    private static List<String> plan(String allowed, TransportAddress... entries) {

        return new RoutePlanner(devices(allowed))
                .plan(new PeerAddress(1, true, List.of(entries))).stream()
                        .map(plan -> plan.target().getAddress().getHostAddress()
                                + (plan.source() == null
                                        ? ""
                                        : " from " + plan.source().getHostAddress()))
                        .toList();
    }

    private static NetworkDevices devices(String allowed) {
        return new NetworkDevices(Settings.of(Config.defaults().with("UCX_NET_DEVICES", allowed)), new FixedHost());
    }

    private static HostInterface device(String name, String address, int prefix) {
        return new HostInterface(
                name, true, name.equals("lo"), List.of(new Subnet(InetAddress.ofLiteral(address), prefix)));
    }

    private static TransportAddress at(String address) {
        return TcpEntry.encode(
                new InetSocketAddress(InetAddress.ofLiteral(address), 4711), LinuxHost.INSTANCE.identity());
    }

    private static TransportAddress entry(String device, String port) {
        return new TransportAddress(TcpEntry.CHECKSUM, RawSocket.bytes(device), RawSocket.bytes(port));
    }

    private static final class FixedHost implements Host {
        @Override
        public List<HostInterface> interfaces() {
            return HOST;
        }

        @Override
        public InetAddress sourceFor(InetSocketAddress target) {
            return switch (target.getAddress().getAddress()[0]) {
                case 10 -> InetAddress.ofLiteral("10.1.0.1");
                case (byte) 172 -> InetAddress.ofLiteral("172.17.0.1");
                default -> null;
            };
        }

        @Override
        public HostIdentity identity() {
            return LinuxHost.INSTANCE.identity();
        }

        @Override
        public long socketLimit() {
            return 0;
        }

        @Override
        public long randomLong() {
            return 0;
        }
    }
}
