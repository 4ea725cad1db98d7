package dev.weft.spark;

import static dev.weft.spark.TestKeys.AUTHORITY;
import static dev.weft.spark.TestKeys.MEMBER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Config;
import dev.weft.Context;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.internal.config.package$;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/** What the driver decides, and which executors can then fetch from one another. */
class ShuffleSecurityTest {
    private static final String OUTSIDER = "outsider";
    private static final String EXPIRED = "expired";
    private static final String OWN_SECRET = "a-secret-of-the-whole-machine";
    private static final String CIPHERS = "spark.ssl.rpc.enabledAlgorithms";
    private static final String TRUST_STORE = "spark.ssl.rpc.trustStore";
    private static final List<String> BLOCKS = List.of(ShuffleFixture.name(1, 0));
    private static final Config UNSECURED = Config.defaults();
    private static final Config WITH_OWN_SECRET = UNSECURED.with("SECRET", OWN_SECRET);
    private static final Map<String, String> AUTHENTICATE =
            Map.of("spark.authenticate", "true", "spark.authenticate.secret", "weak");

    private static TestKeys keys;

    private final List<ShuffleSecurity> opened = new ArrayList<>();

    @TempDir
    Path folder;

    @BeforeAll
    static void makeKeys(@TempDir Path keyFolder) throws Exception {
        keys = new TestKeys(keyFolder);
        keys.add(OUTSIDER);
        keys.add(EXPIRED, "-startdate", "-2d", "-validity", "1");
    }

    @AfterEach
    void close() {
        opened.forEach(ShuffleSecurity::close);
    }

    @Test
    void anUnsecuredApplicationKeepsItsSettings() {
        Config given = WITH_OWN_SECRET.with("ALLOW_UNENCRYPTED", "rc_verbs");

        assertThat(security(Map.of()).secure(given, terms(Map.of()))).isEqualTo(given);
        assertThat(executor(Map.of()).isSecured()).isFalse();
    }

    @Test
    void anExecutorNeedsBothSparksSecretAndTheDriversSalt() throws Exception {
        Terms.UseWeft terms = terms(AUTHENTICATE);
        Config server = executor(AUTHENTICATE, terms);

        assertFetches(executor(AUTHENTICATE, terms), server);
        assertRefused(executor(AUTHENTICATE), server);
        assertRefused(executor(with(AUTHENTICATE, "spark.authenticate.secret", "other"), terms), server);
        assertRefused(UNSECURED, server);
    }

    @Test
    void weftsOwnSettingsCannotReplaceSparksCredentials() throws Exception {
        String file = Files.writeString(folder.resolve("secret"), OWN_SECRET).toString();
        for (Map<String, String> spark : List.of(AUTHENTICATE, keys.stores(MEMBER, AUTHORITY))) {
            Terms.UseWeft terms = terms(spark);
            for (Map<String, String> settings : List.of(
                    with(spark, "spark.shuffle.weft.secret", "none"),
                    with(spark, "spark.shuffle.weft.secret", OWN_SECRET),
                    with(spark, "spark.shuffle.weft.secret.file", file))) {
                assertFetches(executor(spark, terms), executor(settings, terms));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spark.network.crypto.enabled",
                "spark.authenticate.enableSaslEncryption",
                "spark.ssl.rpc.enabled"
            })
    void whereSparkAuthenticatesNobodyWeftEncryptsAndAnOwnSecretCounts(String key) throws Exception {
        Map<String, String> settings = Map.of(key, "true");
        Terms.UseWeft terms = terms(settings);
        Config server = executor(settings, terms);

        assertFetches(executor(settings, terms), server);
        assertRefused(executor(settings), server);
        assertFetches(WITH_OWN_SECRET, executor(with(settings, "spark.shuffle.weft.secret", OWN_SECRET)));
    }

    @Test
    void onlyTheApplicationItselfCanAllowRdma() {
        Config ofTheMachine = UNSECURED.with("ALLOW_UNENCRYPTED", "rc_verbs");
        Config named = executor(with(AUTHENTICATE, "spark.shuffle.weft.allow.unencrypted", "rc_verbs"));

        assertThat(security(AUTHENTICATE)
                        .secure(ofTheMachine, terms(AUTHENTICATE))
                        .get("ALLOW_UNENCRYPTED"))
                .isEqualTo("none");
        assertThat(named.get("ALLOW_UNENCRYPTED")).isEqualTo("rc_verbs");
    }

    @Test
    void withoutAuthenticationCertificatesCountAndTheSaltDoesNot() throws Exception {
        for (Map<String, String> settings :
                List.of(keys.stores(MEMBER, AUTHORITY), keys.stores(MEMBER, MEMBER), keys.pem(MEMBER))) {
            Terms.UseWeft terms = terms(settings);
            Config member = executor(settings, terms);
            Config outsider = executor(keys.stores(OUTSIDER, AUTHORITY), terms);

            assertFetches(executor(settings), member);
            assertRefused(outsider, member);
            assertRefused(member, outsider);
            assertFetches(member.with("TLS", "all"), member.with("TLS", "all"));
        }
    }

    @Test
    void withAuthenticationACertificateIsNotEnough() throws Exception {
        Map<String, String> certificates = keys.stores(MEMBER, AUTHORITY);
        Map<String, String> both = new HashMap<>(certificates);
        both.putAll(AUTHENTICATE);
        Terms.UseWeft terms = terms(both);

        assertFetches(executor(both, terms), executor(both, terms));
        assertRefused(executor(certificates, terms), executor(both, terms));
    }

    @Test
    void aReloadedTrustStoreCountsForTheNextConnection() throws Exception {
        Map<String, String> trusting = keys.stores(MEMBER, AUTHORITY);
        Map<String, String> reloading = with(
                with(keys.stores(MEMBER, OUTSIDER), "spark.ssl.rpc.trustStoreReloadingEnabled", "true"),
                "spark.ssl.rpc.trustStoreReloadIntervalMs",
                "10");
        Config client = executor(reloading, terms(trusting));
        Config server = executor(trusting);
        assertRefused(client, server);

        Path file = Path.of(reloading.get(TRUST_STORE));
        Path next = Path.of(trusting.get(TRUST_STORE));
        assertThat(next.toFile().setLastModified(file.toFile().lastModified() + 5000))
                .isTrue();
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);

        ShuffleFixture.await("the new trust store", () -> failureOfFetch(client, server) == null);
        close();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().contains("Truststore"));
    }

    @Test
    void onlyTheAllowedCipherSuitesAreUsed() throws Exception {
        Map<String, String> any = with(keys.stores(MEMBER, AUTHORITY), "spark.ssl.rpc.protocol", "TLSv1.2");
        Config strict = executor(with(any, CIPHERS, "TLS_AES_256_GCM_SHA384"));
        Config other = executor(with(any, CIPHERS, "TLS_AES_128_GCM_SHA256"));

        assertFetches(executor(any), strict);
        assertRefused(other, strict);
    }

    @Test
    void theDriverStepsAsideAndSaysWhy() throws Exception {
        Map<String, String> good = keys.stores(MEMBER, AUTHORITY);
        Map<String, String> both = with(AUTHENTICATE, "spark.ssl.rpc.enabled", "true");

        assertThat(reason(Map.of("spark.shuffle.service.enabled", "TRUE"))).contains("spark.shuffle.service.enabled");
        assertThat(reason(with(good, CIPHERS, "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256")))
                .contains(CIPHERS);
        assertThat(reason(with(both, CIPHERS, "TLS_AES_256_GCM_SHA384"))).contains(CIPHERS, "TLS_AES_128_GCM_SHA256");
        assertThat(reason(keys.stores(EXPIRED, EXPIRED))).contains("spark.ssl.rpc", "Expired");
        assertThat(reason(keys.stores(OUTSIDER, AUTHORITY))).contains("spark.ssl.rpc", "certification path");
        assertThat(reason(with(good, TRUST_STORE, folder + "/missing"))).contains(folder + "/missing");
    }

    @Test
    void anExecutorWithoutItsTrustStoreDoesNotStart() throws Exception {
        Map<String, String> good = keys.stores(MEMBER, AUTHORITY);
        Terms.UseWeft terms = terms(good);

        assertThatIllegalStateException()
                .isThrownBy(() -> executor(with(good, TRUST_STORE, folder + "/missing"), terms))
                .withMessageContaining("spark.ssl.rpc")
                .withStackTraceContaining(folder + "/missing");
    }

    @Test
    void aGroupNeedsBothSparksSecretAndTheAgreedSalt() {
        Config open = UNSECURED.with("SECRET", "none");
        byte[] salt = terms(AUTHENTICATE).salt();
        Config rank = security(AUTHENTICATE).secureGroup(open, _ -> salt);
        Map<String, String> otherSecret = with(AUTHENTICATE, "spark.authenticate.secret", "other");

        assertFetches(security(AUTHENTICATE).secureGroup(open, _ -> salt), rank);
        assertRefused(security(AUTHENTICATE).secureGroup(open, own -> own), rank);
        assertRefused(security(otherSecret).secureGroup(open, _ -> salt), rank);
        assertRefused(open, rank);
    }

    @Test
    void whereTheShuffleStepsAsideForItsSecurityNoGroupForms() {
        Map<String, String> strict =
                with(with(AUTHENTICATE, "spark.ssl.rpc.enabled", "true"), CIPHERS, "TLS_AES_256_GCM_SHA384");

        assertThatIllegalStateException()
                .isThrownBy(() -> security(strict).secureGroup(UNSECURED, own -> own))
                .withMessageContaining(CIPHERS);
    }

    private static Map<String, String> with(Map<String, String> settings, String key, String value) {
        Map<String, String> changed = new HashMap<>(settings);
        changed.put(key, value);
        return changed;
    }

    private static SparkConf conf(Map<String, String> settings) {
        SparkConf conf = new SparkConf(false);
        settings.forEach(conf::set);
        return conf;
    }

    private ShuffleSecurity security(Map<String, String> settings) {
        SparkConf conf = conf(settings);
        opened.add(new ShuffleSecurity(
                conf, new SecurityManager(conf, Option.empty(), package$.MODULE$.AUTH_SECRET_FILE())));
        return opened.getLast();
    }

    private String reason(Map<String, String> settings) {
        return ((Terms.StepAside) security(settings).decide()).reason();
    }

    private Terms.UseWeft terms(Map<String, String> settings) {
        Terms terms = security(settings).decide();
        assertThat(terms).isInstanceOf(Terms.UseWeft.class);
        return (Terms.UseWeft) terms;
    }

    /** Returns the settings of an executor in an application of its own. */
    private Config executor(Map<String, String> settings) {
        return executor(settings, terms(settings));
    }

    private Config executor(Map<String, String> settings, Terms.UseWeft terms) {
        return security(settings).secure(ShuffleSettings.override(UNSECURED, conf(settings)), terms);
    }

    private void assertFetches(Config client, Config server) {
        assertThat(failureOfFetch(client, server)).isNull();
    }

    private void assertRefused(Config client, Config server) {
        assertThat(failureOfFetch(client, server))
                .isInstanceOf(SecurityException.class)
                .hasMessageContaining("authentication failed");
    }

    /** Fetches a block, over TCP unless the settings choose, and returns null if it came. */
    private Throwable failureOfFetch(Config client, Config server) {
        try (ShuffleFixture fixture = new ShuffleFixture(folder, onLoopback(server), ShuffleFixture.NO_READ_BUFFERS);
                Context context = Context.open(onLoopback(client));
                BlockClient fetcher = new BlockClient(context, fixture.allocator, Duration.ofMinutes(1))) {
            fixture.write(1, 100_000);
            RecordingListener listener = fixture.fetch(fetcher, fixture.server.address(), BLOCKS);
            ShuffleFixture.await("the fetch", () -> !listener.unread().isEmpty());
            if (fixture.metrics.failedFetches.getCount() > 0) {
                return listener.nextFailure(BLOCKS.getFirst());
            }
            fixture.expect(listener, BLOCKS);
            return null;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static Config onLoopback(Config config) {
        return config.with("TLS", config.given().getOrDefault("UCX_TLS", "tcp")).with("NET_DEVICES", "lo");
    }
}
