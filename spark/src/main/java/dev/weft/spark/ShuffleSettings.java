package dev.weft.spark;

import dev.weft.Config;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.network.netty.SparkTransportConf;
import org.apache.spark.network.util.TransportConf;
import scala.Option;
import scala.Tuple2;

/** What Spark's configuration means for Weft. */
final class ShuffleSettings {
    private static final String PREFIX = "spark.shuffle.weft.";
    private static final String SPIN_TIME = "WEFT_SPIN_TIME";

    private ShuffleSettings() {}

    /** Returns why Weft cannot shuffle for this application, apart from its security. */
    static Optional<String> obstacle(SparkConf conf) {
        if (conf.getBoolean("spark.shuffle.service.enabled", false)) {
            return Optional.of(
                    "Weft would bypass spark.shuffle.service.enabled, and its blocks end with their executor");
        }
        if (ListenRange.hasOnePort(conf)) {
            return Optional.of("spark.blockManager.port with spark.port.maxRetries=0 leaves no port for Weft");
        }
        return Optional.empty();
    }

    static TransportConf transportConf(SparkConf conf) {
        return SparkTransportConf.fromSparkConf(conf, "shuffle", 0, Option.empty(), Option.empty());
    }

    /** Returns Weft's usual settings without spinning, overridden by {@code spark.shuffle.weft.*}. */
    static Config weftConfig(SparkConf conf) {
        Config config = Config.fromEnvironment();
        if (!config.given().containsKey(SPIN_TIME)) {
            // Tasks keep an executor's processors busy. A worker that spins yields to them, and then runs later than
            // one that is woken.
            config = config.with(SPIN_TIME, "0");
        }
        return override(config, conf);
    }

    /** Applies {@code spark.shuffle.weft.*}. */
    static Config override(Config base, SparkConf conf) {
        Config config = base;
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
