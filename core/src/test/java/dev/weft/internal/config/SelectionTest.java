package dev.weft.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Config;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectionTest {
    private static Settings with(String key, String value) {
        return Settings.of(Config.defaults().with(key, value));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            all                    | self mailbox tcp rc_verbs uct/dc_mlx5
            tcp                    | tcp
            TCP , Self,            | self tcp
            mailbox                | mailbox
            sm                     | mailbox
            shm,tcp                | mailbox tcp
            mm                     | mailbox
            posix                  | mailbox
            \\sysv                 | mailbox
            rc                     | rc_verbs
            rc_v                   | rc_verbs
            ib                     | rc_verbs uct/dc_mlx5
            dc                     | uct/dc_mlx5
            uct/dc_mlx5,uct/tcp    | uct/dc_mlx5 uct/tcp
            tcp,cuda_copy,cuda_ipc | tcp
            tcp,sockcm,rc:aux      | tcp
            ^sm                    | self tcp rc_verbs uct/dc_mlx5
            ^mailbox,ib            | self tcp
            ^posix                 | self mailbox tcp rc_verbs uct/dc_mlx5
            ^posix,sysv,tcp        | self rc_verbs uct/dc_mlx5
            ^dc,ud,ud:aux          | self mailbox tcp rc_verbs
            """)
    void transports(String list, String selected) {
        Settings settings = with("UCX_TLS", list);

        assertThat(Stream.of("self", "mailbox", "tcp", "rc_verbs", "uct/dc_mlx5", "uct/tcp")
                        .filter(settings::selects))
                .containsExactly(selected.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UCX_TLS           | all       | IF_FASTER
            UCX_TLS           | sm        | IF_FASTER
            UCX_TLS           | mailbox   | IF_FASTER
            UCX_TLS           | posix,cma | IF_FASTER
            UCX_TLS           | mm        | NEVER
            UCX_TLS           | ^cma      | NEVER
            WEFT_CROSS_MEMORY | n         | NEVER
            WEFT_CROSS_MEMORY | y         | ALWAYS
            """)
    void crossMemoryAttach(String key, String value, CrossMemory expected) {
        assertThat(CrossMemory.of(with(key, value))).isEqualTo(expected);
        assertThat(with(key, value).selects("mailbox")).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            UCX_TLS         | tcp,slef     | tcp              | There is no 'slef'. Did you mean self?
            UCX_TLS         | ^sm,nonesuch | self tcp         | There is no 'nonesuch'
            UCX_TLS         | tcp,all      | tcp              | must stand alone
            UCX_TLS         | tcp,^sm      | tcp              | may only come first
            UCX_TLS         | ^all         | self mailbox tcp | counts as all
            UCX_SHM_DEVICES | cma          | self tcp         | 'cma' is a transport
            UCX_SHM_DEVICES | memroy       | self tcp         | Did you mean memory?
            UCX_NET_DEVICES | lo,eth[3-1]  | self mailbox tcp | not a rising range
            UCX_NET_DEVICES | lo,eth[0     | self mailbox tcp | not a rising range
            UCX_NET_DEVICES | lo eth0      | self mailbox tcp | commas
            """)
    void anItemThatMatchesNothingIsWarnedOf(String key, String list, String selected, String warning) {
        try (CapturedLog log = new CapturedLog()) {
            Settings settings = with(key, list);

            assertThat(Stream.of("self", "mailbox", "tcp").filter(settings::selects))
                    .containsExactly(selected.split(" ", -1));
            assertThat(log.messages()).singleElement().asString().contains(warning);
        }
    }

    @Test
    void nativeDriversCountAsNamedOnlyWhenAskedFor() {
        assertThat(with("UCX_TLS", "sm,tcp,dc,rc_x,uct/cma").namedUctTransports())
                .containsExactly("dc_mlx5", "rc_mlx5", "cma");
        assertThat(with("UCX_TLS", "all").namedUctTransports()).isEmpty();
        assertThat(with("UCX_TLS", "^dc").namedUctTransports()).isEmpty();
    }

    @Test
    void anExclusionNamesItsSetting() {
        assertThat(with("UCX_TLS", "tcp").whyExcluded("mailbox")).isEqualTo("excluded by UCX_TLS=tcp");
        assertThat(with("UCX_SHM_DEVICES", "").whyExcluded("mailbox")).isEqualTo("excluded by UCX_SHM_DEVICES=");
        assertThat(with("UCX_SHM_DEVICES", "memory").whyExcluded("mailbox")).isNull();
        assertThat(with("UCX_SELF_DEVICES", "").selects("self")).isFalse();
        assertThat(with("UCX_SELF_DEVICES", "").selects("mailbox")).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            all          | lo eth0 eth1 eth10 mlx5_0:1 mlx5_0:2
            lo,eth1      | lo eth1
            ^lo,mlx5_0:2 | eth0 eth1 eth10 mlx5_0:1
            eth[0-1]     | eth0 eth1
            eth[1-99999] | eth1 eth10
            mlx5_[0-3]:1 | mlx5_0:1
            mlx5_0       | mlx5_0:1 mlx5_0:2
            ''           | ''
            """)
    void networkDevices(String list, String allowed) {
        Settings settings = with("UCX_NET_DEVICES", list);

        assertThat(String.join(
                        " ",
                        Stream.of("lo", "eth0", "eth1", "eth10", "mlx5_0:1", "mlx5_0:2")
                                .filter(settings::allowsNetworkDevice)
                                .toList()))
                .isEqualTo(allowed);
    }

    @Test
    void scenario25_aMissingDeviceIsReportedOnceWithTheNearest() {
        Settings settings = with("UCX_NET_DEVICES", "lo,eht0");
        try (CapturedLog log = new CapturedLog()) {
            settings.warnOfMissingNetworkDevices(List.of("lo", "eth0"));
            settings.warnOfMissingNetworkDevices(List.of("lo", "eth0"));

            assertThat(log.messages())
                    .containsExactly("UCX_NET_DEVICES=lo,eht0: there is no device 'eht0'. Did you mean eth0?"
                            + " The devices are lo, eth0.");
        }
    }

    @Test
    void aSecuredContextUsesRdmaOnlyIfItIsAllowedByName() {
        Config secured = Config.defaults().with("WEFT_SECRET", "only-for-tests-Vq3xN8kLw2Rz");
        for (Config config : List.of(
                secured,
                secured.with("UCX_TLS", "rc_verbs,tcp"),
                secured.with("WEFT_ALLOW_UNENCRYPTED", "uct/dc_mlx5"))) {
            assertThat(Settings.of(config).selects("tcp")).isTrue();
            assertThat(Settings.of(config).whyExcluded("rc_verbs")).contains("WEFT_ALLOW_UNENCRYPTED=rc_verbs");
        }
        assertThat(Settings.of(secured.with("WEFT_ALLOW_UNENCRYPTED", "rc_verbs"))
                        .selects("rc_verbs"))
                .isTrue();
        assertThatThrownBy(() -> secured.with("WEFT_ALLOW_UNENCRYPTED", "all")).hasMessageContaining("rc_verbs");
    }
}
