package dev.weft.spark;

import dev.weft.Config;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import scala.Tuple2;

/** What Spark's configuration means for Weft. */
final class ShuffleSettings {
    private static final String PREFIX = "spark.shuffle.weft.";

    private ShuffleSettings() {}

    /** Returns the enabled settings that Weft would bypass: it neither authenticates, encrypts nor outlives an executor. */
    static List<String> unsupportedSettings(SparkConf conf) {
        return Stream.of(
                        "spark.authenticate",
                        "spark.authenticate.enableSaslEncryption",
                        "spark.network.crypto.enabled",
                        "spark.ssl.rpc.enabled",
                        "spark.shuffle.service.enabled")
                .filter(key -> conf.getBoolean(key, false))
                .toList();
    }

    /** Returns Weft's usual settings, overridden by {@code spark.shuffle.weft.*}. */
    static Config weftConfig(SparkConf conf) {
        Config config = Config.fromEnvironment();
        for (Tuple2<String, String> setting : conf.getAllWithPrefix(PREFIX)) {
            try {
                config = config.with(setting._1(), setting._2());
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(PREFIX + setting._1() + ": " + e.getMessage(), e);
            }
        }
        return config;
    }
}
