package dev.weft.spark.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the results of one run of {@link ClusterApplication}, whose executors are separate JVMs. */
@Tag("extended")
class ClusterTest {
    private static Map<String, String> results;

    @BeforeAll
    static void submit() throws IOException, InterruptedException {
        results = SparkSubmit.run(Path.of("target").toAbsolutePath(), "ClusterApplication")
                .results();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"sort", "groupBy", "combineOnMapSide", "combineOnMapSideInOrder", "combineInOrder", "skewedJoin"
            })
    void aJobReturnsWhatTheStockShuffleReturns(String job) {
        assertThat(results.get("weft." + job)).matches("[1-9]\\d+ rows.*").isEqualTo(results.get("stock." + job));
    }

    @Test
    void adaptiveExecutionSplitsAndCoalescesPartitions() {
        assertThat(results.get("weft.plan")).contains("SortMergeJoin(skew=true)", "coalesced and skewed");
    }

    @Test
    void everyRemoteBlockWentThroughWeft() {
        assertThat(number("blocksFetched")).isPositive().isEqualTo(number("remoteBlocks"));
        assertThat(number("bytesFetched")).isEqualTo(number("remoteBytes")).isEqualTo(number("bytesServed"));
        assertThat(number("failedFetches")).isZero();
    }

    @Test
    void blocksWentToMemoryAndToDisk() {
        assertThat(number("remoteBytesToDisk")).isPositive().isLessThan(number("remoteBytes"));
    }

    @Test
    void recordsAreCountedAsByTheStockShuffle() {
        assertThat(number("weft.recordsRead")).isPositive().isEqualTo(number("stock.recordsRead"));
    }

    @Test
    void aKilledExecutorBecomesAFetchFailureAndSparkRecovers() {
        assertThat(results.get("fetchFailures")).contains("FetchFailedException", "dev.weft.spark.");
        assertThat(results.get("weft.kill")).startsWith("40000 rows").isEqualTo(results.get("stock.kill"));
    }

    @Test
    void aCorruptBlockIsDiagnosedAndRecomputed() {
        assertThat(results.get("corruptions")).contains("FetchFailedException", "DISK_ISSUE");
        assertThat(results.get("weft.corrupt")).startsWith("40000 rows").isEqualTo(results.get("stock.corrupt"));
    }

    @Test
    void theExampleReachesTheModelOfOneProcessInABarrierStage() {
        assertThat(results.get("training")).isEqualTo(Training.SAME_MODEL);
    }

    private static long number(String key) {
        return Long.parseLong(results.get(key));
    }
}
