package dev.weft.spark.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.spark.TestKeys;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the results of one run of {@link SecuredApplication}, which starts a cluster for each kind of security. */
@Tag("extended")
class SecuredClusterTest {
    private static Map<String, String> results;
    private static String output;

    @BeforeAll
    static void submit(@TempDir Path folder) throws Exception {
        String[] ssl = new TestKeys(folder)
                .stores(TestKeys.MEMBER, TestKeys.AUTHORITY).entrySet().stream()
                        .map(setting -> setting.getKey() + "=" + setting.getValue())
                        .toArray(String[]::new);
        SparkSubmit.Run run = SparkSubmit.run(Path.of("target").toAbsolutePath(), "SecuredApplication", ssl);
        results = run.results();
        output = run.output();
    }

    @ParameterizedTest
    @ValueSource(strings = {"crypto", "sasl", "ssl", "strict"})
    void theJobsReturnWhatTheStockShuffleReturns(String cluster) {
        assertThat(results.get(cluster + ".result")).startsWith("40000 rows").isEqualTo(results.get("stock.result"));
    }

    @ParameterizedTest
    @CsvSource({"crypto, tcp", "sasl, mailbox", "ssl, tcp"})
    void everyRemoteBlockWentThroughWeft(String cluster, String transport) {
        assertThat(number(cluster + ".blocksFetched")).isPositive().isEqualTo(number(cluster + ".remoteBlocks"));
        assertThat(number(cluster + ".bytesFetched"))
                .isEqualTo(number(cluster + ".remoteBytes"))
                .isEqualTo(number(cluster + ".bytesServed"));
        assertThat(number(cluster + ".failedFetches")).isZero();
        assertThat(results.get(cluster + ".executorLogs")).contains(", secured", "over [" + transport + "]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"crypto", "sasl", "ssl"})
    void anExecutorRefusesAnUnsecuredClient(String cluster) {
        assertThat(results.get(cluster + ".unsecuredClient")).startsWith(Status.AUTHENTICATION_FAILED.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"crypto", "sasl"})
    void theDerivedSecretAdmitsAClientAndIsInNoLog(String cluster) {
        assertThat(results.get(cluster + ".clientWithSecret")).isEqualTo(Status.OK.toString());
        assertThat(results.get(cluster + ".logsHaveSettings")).isEqualTo("true");
        assertThat(results.get(cluster + ".logsHaveSecret")).isEqualTo("false");
    }

    @ParameterizedTest
    @ValueSource(strings = {"crypto", "sasl", "ssl"})
    void barrierTasksFormAGroup(String cluster) {
        assertThat(results.get(cluster + ".training")).isEqualTo(Training.SAME_MODEL);
    }

    @Test
    void withCertificatesWhatTheDriverHandsOutAdmitsNobody() {
        assertThat(results.get("ssl.clientWithSecret")).startsWith(Status.AUTHENTICATION_FAILED.toString());
    }

    @Test
    void whereWeftCannotKeepToTheSettingsSparkShufflesAndEveryLogSaysWhy() {
        String warning = "Using Spark's own shuffle, because spark.ssl.rpc.enabledAlgorithms lacks";

        assertThat(number("strict.remoteBytes")).isPositive();
        assertThat(number("strict.bytesServed")).isZero();
        assertThat(results.get("strict.executorLogs")).contains(warning).doesNotContain("Serving");
        assertThat(output.lines().filter(line -> !line.contains("executorLogs")))
                .anyMatch(line -> line.contains(warning));
    }

    private static long number(String key) {
        return Long.parseLong(results.get(key));
    }
}
