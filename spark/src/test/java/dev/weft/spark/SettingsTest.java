package dev.weft.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.apache.spark.SparkConf;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.junit.jupiter.api.Test;

class SettingsTest {
    private final SparkConf conf = new SparkConf(false);

    @Test
    void sparkSettingsReachWeft() {
        conf.set("spark.shuffle.weft.tls", "tcp");

        assertThat(ShuffleSettings.weftConfig(conf).get("UCX_TLS")).isEqualTo("tcp");
    }

    @Test
    void workersSpinOnlyIfTheUserAsks() {
        assertThat(ShuffleSettings.weftConfig(conf).get("WEFT_SPIN_TIME")).isEqualTo("0");
        System.setProperty("WEFT_SPIN_TIME", "5us");
        try {
            assertThat(ShuffleSettings.weftConfig(conf).get("WEFT_SPIN_TIME")).isEqualTo("5us");
        } finally {
            System.clearProperty("WEFT_SPIN_TIME");
        }
    }

    @Test
    void aWrongSettingIsNamedAsTheUserWroteIt() {
        conf.set("spark.shuffle.weft.spin.time", "soon");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> ShuffleSettings.weftConfig(conf))
                .withMessageContainingAll("spark.shuffle.weft.spin.time", "soon");
    }

    @Test
    void aRangeOfOnePortIsLeftToSpark() {
        assertThat(ShuffleSettings.obstacle(conf.set("spark.port.maxRetries", "0")))
                .isEmpty();
        assertThat(ShuffleSettings.obstacle(conf.set("spark.blockManager.port", "7079")))
                .hasValueSatisfying(reason -> assertThat(reason).contains("spark.port.maxRetries"));
        assertThat(ShuffleSettings.obstacle(conf.set("spark.port.maxRetries", "1")))
                .isEmpty();
    }

    @Test
    void partitionsAreReadAsOneOnlyIfTheyStillDecode() {
        UnsafeRowSerializer rows = new UnsafeRowSerializer(1, null);

        assertThat(BlockStreams.canConcatenate(conf, rows)).isTrue();
        assertThat(BlockStreams.canConcatenate(conf, new JavaSerializer(conf))).isFalse();
        assertThat(BlockStreams.canConcatenate(conf.set("spark.io.encryption.enabled", "true"), rows))
                .isFalse();
    }
}
