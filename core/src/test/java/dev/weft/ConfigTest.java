package dev.weft;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.internal.config.CapturedLog;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
    @Test
    void withLeavesTheOriginalAlone() {
        Config tcp = Config.defaults().with("UCX_TLS", " tcp ");

        assertThat(tcp.get("UCX_TLS")).isEqualTo("tcp");
        assertThat(Config.defaults().get("UCX_TLS")).isEqualTo("all");
        assertThat(tcp.given()).isUnmodifiable();
        assertThat(tcp).isNotEqualTo(Config.defaults()).hasToString("Config{UCX_TLS=tcp}");
    }

    @ParameterizedTest
    @CsvSource({
        "RNDV_THRESH, UCX_RNDV_THRESH",
        "ucx.rndv.thresh, UCX_RNDV_THRESH",
        "receive-budget, WEFT_RECEIVE_BUDGET",
        "ib_seg_size, UCX_IB_SEG_SIZE"
    })
    void aKeyMayBeSpelledLoosely(String key, String name) {
        Config config = Config.defaults().with(key, "1m");

        assertThat(config.get(key)).isEqualTo("1m");
        assertThat(config).isEqualTo(Config.defaults().with(name, "1m"));
    }

    @ParameterizedTest
    @CsvSource({
        "UCX_TSL, UCX_TLS",
        "NET_DEVICE, UCX_NET_DEVICES",
        "WEFT_TLS, UCX_TLS",
        "UCX_PORT_RANGE, UCX_TCP_PORT_RANGE",
        "UCX_MEMTYPE_CACH, UCX_MEMTYPE_CACHE"
    })
    void scenario25_anUnknownKeyThrowsWithTheNearest(String key, String nearest) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Config.defaults().with(key, "x"))
                .withMessage("Unknown setting %s=x (code). Did you mean %s?", key, nearest);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Config.defaults().get(key))
                .withMessageContaining(nearest);
    }

    @Test
    void everySettingAnswersToItsNameWithoutThePrefix() {
        assertThat(Config.defaults().entries()).allSatisfy(entry -> {
            String bare = entry.name().substring(entry.name().indexOf('_') + 1);
            assertThat(Config.defaults().with(bare, entry.defaultValue()).given())
                    .containsOnlyKeys(entry.name());
        });
    }

    @Test
    void entriesDescribeEachSettingAndCanBeFedBack() {
        Config config = Config.defaults().with("UCX_TLS", "tcp");

        assertThat(config.entries().getFirst())
                .extracting(Config.Entry::name, Config.Entry::value, Config.Entry::origin, Config.Entry::defaultValue)
                .containsExactly("UCX_TLS", "tcp", "code", "all");
        assertThat(config.entries()).allSatisfy(entry -> {
            assertThat(entry.description()).endsWith(".");
            assertThat(config.with(entry.name(), entry.defaultValue()).get(entry.name()))
                    .isEqualTo(entry.defaultValue());
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"tcp", "mailbox"})
    void theSmallestSegmentsStillCarryLongMessagesAndHeadersBetweenWeftPeers(String transport) {
        Config config = Config.defaults().with("UCX_TLS", transport).with("UCX_NET_DEVICES", "lo");
        for (String key : List.of("UCX_TCP_TX_SEG_SIZE", "UCX_TCP_RX_SEG_SIZE", "UCX_MM_SEG_SIZE")) {
            config = config.with(key, "1");
        }
        try (CapturedLog _ = new CapturedLog();
                Context context = Context.open(config)) {
            Worker worker = context.newWorker();
            Endpoint endpoint = worker.connect(worker.address());
            MemorySegment header = pattern(ActiveMessage.MAX_HEADER_LENGTH, 1);
            MemorySegment seenHeader = blank(header.byteSize());
            worker.onActiveMessage(1, message -> message.copyHeader(seenHeader, 0));
            MemorySegment message = pattern(100_000, 2);
            MemorySegment received = blank(message.byteSize());

            endpoint.sendActive(1, header, MemorySegment.NULL, 0, 0, ActiveOptions.REPLY, worker.newRequest());
            endpoint.send(message, 7);
            worker.receive(received, 7).await(Duration.ofSeconds(60));

            assertBytes(seenHeader, header);
            assertBytes(received, message);
        }
    }

    @Test
    void fromEnvironmentReadsThisProcessAndWarnsUnlessToldNotTo() {
        System.setProperty("weft.spin.time", "7us");
        System.setProperty("UCX_TSL", "tcp");
        try (CapturedLog log = new CapturedLog()) {
            assertThat(Config.fromEnvironment().get("WEFT_SPIN_TIME")).isEqualTo("7us");
            System.setProperty("UCX_WARN_UNUSED_ENV_VARS", "n");
            Config.fromEnvironment();

            assertThat(log.messages())
                    .containsOnlyOnce("Unknown setting UCX_TSL=tcp (system property). Did you mean UCX_TLS?");
        } finally {
            System.clearProperty("weft.spin.time");
            System.clearProperty("UCX_TSL");
            System.clearProperty("UCX_WARN_UNUSED_ENV_VARS");
        }
    }
}
