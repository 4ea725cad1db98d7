package dev.weft.internal.transport.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.internal.config.CapturedLog;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.rdma.RdmaPort;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which ports a context offers, and how it sets them up. */
class VerbsDevicesTest {
    @Test
    void tooLowALockedMemoryLimitMakesAPortUnusable() {
        SimulatedRdma network = new SimulatedRdma();
        network.pinLimit = 64 * 1024;
        assertThat(problem(network, Config.defaults())).isEqualTo("cannot pin 6340608 bytes");
    }

    @Test
    void aPortOnWhichNoQueuePairCanBeMadeIsUnusable() {
        SimulatedRdma network = new SimulatedRdma();
        network.makesQueuePairs = false;
        assertThat(problem(network, Config.defaults())).isEqualTo("cannot make a queue pair");
    }

    @ParameterizedTest
    @CsvSource({
        "EFA,               UCX_IB_SL,                   auto,   no reliable-connection queue pairs",
        "MLX5_INFINIBAND,   UCX_IB_PKEY,                 0x8056, not in the partition UCX_IB_PKEY=0x56",
        "MLX5_RELAXED_ONLY, UCX_IB_PCI_RELAXED_ORDERING, no,     only memory with relaxed ordering"
    })
    void anAdapterThatCannotServeIsTurnedDownWithTheReason(Adapter adapter, String key, String value, String reason) {
        assertThat(problem(new SimulatedRdma(adapter), Config.defaults().with(key, value)))
                .contains(reason);
    }

    @ParameterizedTest
    @CsvSource({"auto, 2, 0x8012", "0x34, 3, 0x8034", "0x8034, 3, 0x8034", "0xffff, 0, 0x7fff"})
    void thePartitionIsTheFirstWithFullMembershipOrTheOneSet(String setting, int index, int key) {
        RdmaPort port = port(new SimulatedRdma(Adapter.MLX5_INFINIBAND), "UCX_IB_PKEY", setting);
        assertThat(port.partitionIndex()).isEqualTo(index);
        assertThat(port.address().partition()).isEqualTo(key);
    }

    @ParameterizedTest
    @CsvSource({
        "MLX5_ROCE,       auto, '',               106",
        "MLX5_ROCE,       auto, Global tclass=41, 41",
        "MLX5_ROCE,       7,    Global tclass=41, 7",
        "MLX5_INFINIBAND, auto, '',               0"
    })
    void theTrafficClassIsNativeUcxs(Adapter adapter, String setting, String file, int expected) {
        SimulatedRdma network = new SimulatedRdma(adapter);
        network.sysfs.put("tc/1/traffic_class", file);
        assertThat(port(network, "UCX_IB_TRAFFIC_CLASS", setting).trafficClass())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"default, 3", "512, 2", "4096, 3"})
    void thePathMtuIsAtMostThePorts(String setting, int expected) {
        assertThat(port(new SimulatedRdma(), "UCX_IB_PATH_MTU", setting)
                        .address()
                        .mtu())
                .isEqualTo(expected);
    }

    @Test
    void aSettingForRoutesThatWeftIgnoresIsNamed() {
        try (CapturedLog log = new CapturedLog()) {
            Settings settings = Settings.of(Config.defaults()
                    .with("UCX_IB_SL", "1")
                    .with("UCX_RC_VERBS_SL", "2")
                    .with("UCX_IB_NUM_PATHS", "2"));
            assertThat(new SimulatedRdma().newDevices(settings).domains()).hasSize(1);
            assertThat(log.messages())
                    .satisfiesExactly(
                            paths -> assertThat(paths).contains("ignores UCX_IB_NUM_PATHS"),
                            level -> assertThat(level).contains("ignores UCX_RC_VERBS_SL", "set UCX_IB_SL"));
        }
    }

    private static String problem(SimulatedRdma network, Config config) {
        Settings settings = Settings.of(config);
        VerbsDevices devices = network.newDevices(settings);
        assertThat(devices.domains()).isEmpty();
        assertThat(network.faults()).isEmpty();
        return devices.report().getFirst().problem().orElseThrow();
    }

    private static RdmaPort port(SimulatedRdma network, String key, String value) {
        return network.driver(Settings.of(Config.defaults().with(key, value)))
                .discover((_, problem) -> {
                    throw new AssertionError(problem);
                })
                .getFirst();
    }
}
