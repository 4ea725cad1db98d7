package dev.weft.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.Config;
import java.lang.System.Logger.Level;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueSyntaxTest {
    private static <T> T parse(Setting<T> setting, String text) {
        return Settings.of(Config.defaults().with(setting.name(), text)).get(setting);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0                      | 0
            8192                   | 8192
            17b                    | 17
            8k                     | 8192
            8 KB                   | 8192
            3M                     | 3145728
            5gb                    | 5368709120
            2T                     | 2199023255552
            INF                    | 9223372036854775807
            auto                   | -1
            intra:auto,inter:auto  | -1
            intra:auto,inter:64k   | 65536
            inter:inf, intra:1k    | 1024
            4k,inter:1m            | 4096
            """)
    void sizes(String text, long bytes) {
        assertThat(parse(Keys.RNDV_THRESH, text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0             | 0
            7ns           | 7
            50us          | 50000
            1.5ms         | 1500000
            .25s          | 250000000
            2             | 2000000000
            2m            | 120000000000
            10000000.00us | 10000000000
            inf           | 9223372036854775807
            """)
    void times(String text, long nanos) {
        assertThat(parse(Keys.SPIN_TIME, text)).isEqualTo(nanos);
    }

    @ParameterizedTest
    @CsvSource({"y,true", "YES,true", "on,true", "1,true", "n,false", "No,false", "off,false", "0,false"})
    void booleans(String text, boolean value) {
        assertThat(parse(Keys.CM_USE_ALL_DEVICES, text)).isEqualTo(value);
    }

    @Test
    void portsFamiliesAndLevels() {
        assertThat(parse(TcpKeys.PORT_RANGE, "7000")).isEqualTo(new PortRange(7000, 7000));
        assertThat(parse(TcpKeys.PORT_RANGE, "7000 - 65535")).isEqualTo(new PortRange(7000, 65535));
        assertThat(parse(TcpKeys.AF_PRIO, "INET6, inet,inet6")).containsExactly("inet6", "inet");
        assertThat(parse(Keys.LOG_LEVEL, "DEBUG")).isEqualTo(Level.DEBUG);
        assertThat(parse(Keys.LOG_LEVEL, "data")).isEqualTo(Level.DEBUG);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            UCX_RNDV_THRESH      | -1                   | inf         | counts as inf
            UCX_RNDV_THRESH      | -2                   | auto        | counts as auto
            UCX_RNDV_THRESH      | +8kbytes             | 8k          | counts as 8192
            UCX_RNDV_THRESH      | 8,192                | 192         | '192' replaces '8'
            UCX_RNDV_THRESH      | intra:-1,inter:4k    | 4k          | counts as inf
            UCX_ZCOPY_THRESH     | 9999999999t          | inf         | counts as inf
            UCX_ZCOPY_THRESH     | 99999999999999999999 | inf         | counts as inf
            UCX_MM_SEG_SIZE      | 2k                   | 8k          | counts as 8k
            UCX_MM_SEG_SIZE      | 2M                   | 1m          | counts as 1m
            UCX_TCP_RX_SEG_SIZE  | 2g                   | 1g          | counts as 1g
            UCX_TCP_SNDBUF       | inf                  | 1g          | counts as 1g
            UCX_TCP_KEEPIDLE     | 1e1                  | 10s         | counts as
            UCX_TCP_KEEPIDLE     | 5msec                | 5ms         | counts as
            UCX_TCP_KEEPINTVL    | -1                   | 0           | counts as 0ns
            UCX_TCP_KEEPINTVL    | 0x10                 | 16s         | counts as
            UCX_TCP_KEEPCNT      | 0                    | 1           | counts as 1
            UCX_TCP_KEEPCNT      | 3.5                  | 3           | counts as 3
            UCX_IB_TRAFFIC_CLASS | 0x6a                 | 0           | counts as 0
            UCX_RC_TIMEOUT       | 0                    | 8us         | counts as 8us
            UCX_RC_RETRY_COUNT   | inf                  | 7           | counts as 7
            UCX_TCP_PORT_RANGE   | 60000-70000          | 60000-65535 | counts as 65535
            UCX_TCP_PORT_RANGE   | 7000-0               | 0           | any port
            UCX_TCP_AF_PRIO      | inet,inet7           | inet        | There is no 'inet7'
            UCX_LOG_LEVEL        | warning              | warn        | Did you mean warn?
            UCX_TCP_BRIDGE_ENABLE | true                | n           | Did you mean yes? It counts as n.
            UCX_RC_TIMEOUT       | auto                 | 1s          | counts as 1s
            UCX_PROTO_INFO       | *tag*                | y           | counts as y
            UCX_PROTO_INFO       | false                | n           | counts as n
            """)
    void aValueThatNativeUcxToleratesIsAdjustedWithOneWarning(
            String key, String value, String meaning, String warning) {
        Setting<?> setting = Catalog.find(key);
        try (CapturedLog log = new CapturedLog()) {
            Object adjusted = parse(setting, value);

            assertThat(adjusted).isEqualTo(parse(setting, meaning));
            assertThat(log.messages())
                    .singleElement()
                    .asString()
                    .startsWith(key + "=" + value + ": ")
                    .contains(warning);
        }
    }

    @Test
    void aNativePeerWithTheSameSegmentSizeIsNeverSentMore() {
        assertThat(parse(TcpKeys.TX_SEG_SIZE, "2k")).isEqualTo(2048);
        Config receiving = Config.defaults().with("UCX_TCP_RX_SEG_SIZE", "16k");
        assertThat(Settings.of(receiving).get(TcpKeys.TX_SEG_SIZE)).isEqualTo(16384);
        assertThat(Settings.of(receiving.with("UCX_TCP_TX_SEG_SIZE", "32k")).get(TcpKeys.TX_SEG_SIZE))
                .isEqualTo(32768);
    }

    @Test
    void aBoundIsItselfAllowed() {
        assertThat(parse(MailboxKeys.SEG_SIZE, "8k")).isEqualTo(8192);
        assertThat(parse(Keys.RECEIVE_BUDGET, "65536")).isEqualTo(65536);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            UCX_RNDV_THRESH        | 8kk                  | Did you mean 8k?
            UCX_RNDV_THRESH        | 8KiB                 | Did you mean 8k?
            UCX_RNDV_THRESH        | 1.5m                 | whole number
            UCX_RNDV_THRESH        | ""                   | It is empty.
            UCX_RNDV_THRESH        | atuo                 | Did you mean auto?
            UCX_RNDV_THRESH        | infinity             | Did you mean inf?
            UCX_RNDV_THRESH        | intr:8k              | Did you mean intra?
            WEFT_RECEIVE_BUDGET    | 63k                  | at least 64k
            WEFT_CONNECT_TIMEOUT   | 0                    | at least 1ms
            WEFT_CONNECT_TIMEOUT   | 5sec                 | Did you mean 5s?
            WEFT_CONNECT_TIMEOUT   | 5millis              | Did you mean 5ms?
            WEFT_CONNECT_TIMEOUT   | 1.2.3                | not a valid number
            WEFT_CONNECT_TIMEOUT   | 999999999999.0m      | out of range
            UCX_CM_USE_ALL_DEVICES | true                 | Did you mean yes?
            UCX_CM_USE_ALL_DEVICES | ""                   | It is empty. Expected y or n.
            UCX_CM_USE_ALL_DEVICES | f                    | no such choice. Expected y or n.
            UCX_TCP_TX_SEG_SIZE    | inf                  | from 128 to 1g
            UCX_TCP_PORT_RANGE     | 7100-7000            | Did you mean 7000-7100?
            UCX_TLS                | tpc                  | Did you mean tcp?
            UCX_TLS                | all,tcp              | must stand alone
            UCX_TLS                | tcp sm               | commas
            UCX_TLS                | \\sm                 | There is no 'sm'
            UCX_TLS                | ""                   | empty
            """)
    void scenario25_anInvalidValueIsReportedWithItsKeyAndAHint(String key, String value, String advice) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Config.defaults().with(key, value))
                .withMessageContaining(key + "=" + value + " (code)")
                .withMessageContaining(advice);
    }

    @Property(seed = "1", tries = 500)
    void anyTextIsAcceptedOrClearlyRefused(
            @ForAll
                    @StringLength(max = 8)
                    @Chars({'0', '9', '.', ',', ':', '-', '[', ']', '^', '\\', ' ', 'k', 's', 'm', '/', '\n'})
                    String text) {
        for (Setting<?> setting : Catalog.settings()) {
            try (CapturedLog _ = new CapturedLog()) {
                assertThat(parse(setting, text)).isNotNull();
            } catch (IllegalArgumentException refused) {
                assertThat(refused.getMessage())
                        .startsWith("Invalid setting " + setting)
                        .doesNotContain("For input string", "\n");
            }
        }
    }
}
