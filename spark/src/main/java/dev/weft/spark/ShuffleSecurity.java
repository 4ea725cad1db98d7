package dev.weft.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Config;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.crypto.KDF;
import javax.crypto.spec.HKDFParameterSpec;
import org.apache.spark.SSLOptions;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Protects Weft's connections at least as well as Spark's settings protect its own. docs/spark.md has the reasoning. */
final class ShuffleSecurity implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ShuffleSecurity.class);
    private static final int SECRET_BYTES = 32;
    private static final String ALLOW_UNENCRYPTED = "WEFT_ALLOW_UNENCRYPTED";

    /** What two ends with a secret agree on. */
    private static final String SECRET_CIPHER_SUITE = "TLS_AES_128_GCM_SHA256";

    /** What Spark's own block transfers would have. */
    private enum Protection {
        NONE,
        /** Encryption is asked for, but neither end of a connection proves anything. */
        ENCRYPTION,
        /** A server shows a trusted certificate. Anyone may ask the driver, so no secret from there can replace that. */
        CERTIFICATES,
        /** Both ends know Spark's secret. */
        SECRET
    }

    private final SparkConf conf;
    private final SecurityManager spark;
    private final SSLOptions ssl;
    private final Protection protection;

    private @Nullable RpcCertificates certificates;

    ShuffleSecurity(SparkConf conf, SecurityManager spark) {
        this.conf = conf;
        this.spark = spark;
        ssl = spark.getRpcSSLOptions();
        if (spark.isAuthenticationEnabled()) {
            protection = Protection.SECRET;
        } else if (ssl.enabled()) {
            protection = RpcCertificates.areChecked(ssl) ? Protection.CERTIFICATES : Protection.ENCRYPTION;
        } else {
            boolean asksForEncryption = Stream.of(
                            "spark.network.crypto.enabled", "spark.authenticate.enableSaslEncryption")
                    .anyMatch(key -> conf.getBoolean(key, false));
            protection = asksForEncryption ? Protection.ENCRYPTION : Protection.NONE;
        }
    }

    /** Returns the driver's decision. Each call makes a new salt. */
    Terms decide() {
        return ShuffleSettings.obstacle(conf)
                .or(this::obstacle)
                .<Terms>map(Terms.StepAside::new)
                .orElseGet(() -> new Terms.UseWeft(newSalt()));
    }

    private static byte[] newSalt() {
        byte[] salt = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(salt);
        return salt;
    }

    private Optional<String> obstacle() {
        if (protection == Protection.CERTIFICATES) {
            try (RpcCertificates own = new RpcCertificates(ssl)) {
                TrialHandshake.run(own);
            } catch (GeneralSecurityException | IOException | RuntimeException e) {
                return Optional.of("Weft cannot run mutual TLS 1.3 with the settings of spark.ssl.rpc: " + e);
            }
        } else if (ssl.enabled() && !RpcCertificates.cipherSuites(ssl).contains(SECRET_CIPHER_SUITE)) {
            return Optional.of(
                    "spark.ssl.rpc.enabledAlgorithms lacks " + SECRET_CIPHER_SUITE + ", which Weft would use");
        }
        return Optional.empty();
    }

    /**
     * Returns an executor's settings, which are good until this is closed. Call it once.
     *
     * @throws IllegalStateException if this executor's certificates cannot be loaded
     */
    Config secure(Config given, Terms.UseWeft terms) {
        if (protection == Protection.NONE) {
            return given;
        }
        // What a machine's environment allows other programs must not take away this application's encryption.
        Config config = given.with(
                ALLOW_UNENCRYPTED,
                ShuffleSettings.override(Config.defaults(), conf).get(ALLOW_UNENCRYPTED));
        if (config.isSecured()) {
            if (protection == Protection.ENCRYPTION) {
                return config;
            }
            LOG.warn("Ignoring WEFT_SECRET and WEFT_SECRET_FILE, because Spark's own credentials secure Weft");
        }
        if (protection == Protection.CERTIFICATES) {
            try {
                certificates = new RpcCertificates(ssl);
            } catch (GeneralSecurityException | IOException e) {
                throw new IllegalStateException("Weft cannot load the keys of spark.ssl.rpc on this executor", e);
            }
            return config.withTls(certificates.tlsOptions());
        }
        byte[] material = protection == Protection.SECRET ? spark.getSecretKey().getBytes(UTF_8) : new byte[0];
        return config.with("WEFT_SECRET_FILE", "none").with("WEFT_SECRET", derive(material, terms.salt()));
    }

    /**
     * As {@link #secure}, for a rank of a group, which has no driver to decide for it and nothing to step aside for.
     *
     * @param agree takes this rank's proposal of a salt, and returns the one that all ranks use
     * @throws IllegalStateException if Weft cannot keep to Spark's settings
     */
    Config secureGroup(Config given, UnaryOperator<byte[]> agree) {
        obstacle().ifPresent(reason -> {
            throw new IllegalStateException("the tasks cannot form a group, because " + reason);
        });
        return protection == Protection.NONE ? given : secure(given, new Terms.UseWeft(agree.apply(newSalt())));
    }

    /**
     * Whoever connects to Weft can test guesses of its secret offline, and Spark's may be a typed word. So a guess needs
     * the salt too. Spark's secret still counts, because the salt may have crossed the network in the clear.
     */
    private static String derive(byte[] sparksSecret, byte[] salt) {
        HKDFParameterSpec.Builder input =
                HKDFParameterSpec.ofExtract().addSalt(salt).addIKM(sparksSecret);
        try {
            return HexFormat.of()
                    .formatHex(KDF.getInstance("HKDF-SHA256")
                            .deriveData(input.thenExpand("weft spark shuffle".getBytes(UTF_8), SECRET_BYTES)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Weft cannot derive the shuffle's secret", e);
        }
    }

    @Override
    public void close() {
        if (certificates != null) {
            certificates.close();
        }
    }
}
