package dev.weft.internal.io.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.weft.Config;
import dev.weft.Device;
import dev.weft.internal.config.Setting;
import dev.weft.internal.config.Settings;
import dev.weft.internal.transport.verbs.VerbsDevices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiscoveryTest {
    private static final String ROCE_IPV4 = "48 00000000000000000000ffffc6336401";

    @TempDir
    Path root;

    @Test
    void aHostWithoutDevicesSaysSo() {
        assertThat(discover(Config.defaults()))
                .singleElement()
                .satisfies(device -> assertThat(device.problem())
                        .hasValueSatisfying(problem -> assertThat(problem).contains("no RDMA device")));
    }

    @Test
    void eachPortThatCannotBeUsedHasItsReason() throws IOException {
        for (String device : List.of("absent0", "excluded0", "iwarp0")) {
            write(device + "/node_type", device.equals("iwarp0") ? "4: RNIC" : "1: CA");
            write(device + "/ports/1/state", "4: ACTIVE");
        }
        // Which reason the others have depends on whether the library is installed.
        assertThat(discover(Config.defaults().with("UCX_NET_DEVICES", "^excluded0")))
                .extracting(
                        Device::name, device -> device.problem().orElseThrow().contains("UCX_NET_DEVICES"))
                .containsExactly(tuple("absent0:1", false), tuple("excluded0:1", true), tuple("iwarp0:1", false));
    }

    @Test
    void theBestAddressIsRoutableAndIpv4() {
        String linkLocal = "fe80:0000:0000:0000:0202:c9ff:fe00:0001";
        String ipv4 = "0000:0000:0000:0000:0000:ffff:c633:6401";
        List<String> gids = List.of(linkLocal, linkLocal, ipv4, ipv4, "0000:".repeat(7) + "0000");
        Map<String, String> files = new HashMap<>();
        UnaryOperator<String> port = path -> files.getOrDefault(path, "");
        for (int index = 0; index < gids.size(); index++) {
            files.put("gids/" + index, gids.get(index));
            files.put("gid_attrs/types/" + index, index % 2 == 0 ? "IB/RoCE v1" : "RoCE v2");
        }
        assertThat(PortQuery.chooseGid(port, true, 8, Setting.AUTO))
                .isEqualTo(new PortQuery.Gid(3, DeviceAddress.ROCE_2, 0, 0xFFFF_C633_6401L));
        assertThat(PortQuery.chooseGid(port, true, 8, 2).roce()).isEqualTo(DeviceAddress.ROCE_1);
        assertThat(PortQuery.chooseGid(port, false, 8, Setting.AUTO).index()).isZero();
        assertThatThrownBy(() -> PortQuery.chooseGid(port, true, 8, 4)).hasMessageContaining("GID_INDEX=4");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ROCE_IPV4,
                "5a 20010db8000000000000000000000001 03",
                "40 0700 0002c90300a1b2c3",
                "66 0700 0002c90300a1b2c3 fec0000000010002 04 0180"
            })
    void anAddressIsPackedAsItWasRead(String packed) {
        byte[] bytes = bytes(packed);
        assertThat(DeviceAddress.parse(bytes).toBytes()).isEqualTo(bytes);
        for (int length = 0; length < bytes.length; length++) {
            assertThat(DeviceAddress.parse(Arrays.copyOf(bytes, length))).isNull();
        }
    }

    @Test
    void anInfinibandAddressMayHaveAShortPrefixAndAGidIndex() {
        assertThat(DeviceAddress.parse(bytes("13 0701 0005 03 09")))
                .isEqualTo(new DeviceAddress(DeviceAddress.INFINIBAND, 0x107, 0xFEC0_0000_0000_0005L, 0, 3, 0xFFFF));
    }

    @ParameterizedTest
    @CsvSource({
        ROCE_IPV4 + ", 00 0700, InfiniBand",
        ROCE_IPV4 + ", 08 00000000000000000000ffffc6336402, versions",
        ROCE_IPV4 + ", 58 20010db8000000000000000000000001, IPv6",
        "00 0700, 10 0800 0001, subnets",
        "00 0700, 04 0800 0180, partition",
        "04 0700 ff7f, 04 0800 ff7f, partition"
    })
    void portsThatCannotReachEachOtherSayWhy(String own, String peer, String reason) {
        DeviceAddress address = DeviceAddress.parse(bytes(own));
        assertThat(address.whyUnreachable(DeviceAddress.parse(bytes(peer)))).contains(reason);
    }

    private List<Device> discover(Config config) {
        Settings settings = Settings.of(config);
        return new VerbsDevices(settings, new IbverbsDriver(VerbsDevices.TRANSPORT, settings, root.toFile())).report();
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), text + "\n");
    }

    private static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }
}
