package dev.weft.spark.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Checks the results of one run of {@link DeploymentApplication}. */
@Tag("extended")
class DeploymentTest {
    private static Map<String, String> results;

    @BeforeAll
    static void submit() throws IOException, InterruptedException {
        results = SparkSubmit.run(Path.of("target").toAbsolutePath(), "DeploymentApplication")
                .results();
    }

    @Test
    void weftListensAtTheBindAddressAndIsReachedAtTheAdvertisedOne() {
        assertThat(number("huge.bytesFetched")).isPositive().isLessThan(number("gateway.bytes"));
    }

    @Test
    void weftKeepsToThePortsOfTheBlockManager() {
        assertThat(number("gateway.portOffset")).isBetween(1L, Gateway.PORTS - 3L);
    }

    @Test
    void aBlockOverTwoGibibytesArrivesWhole() {
        assertThat(number("huge.result")).isEqualTo(HugeBlock.RECORDS);
        assertThat(number("huge.blocksFetched")).isOne();
        assertThat(number("huge.bytesFetched")).isGreaterThan(2L << 30).isEqualTo(number("huge.remoteBytes"));
        assertThat(number("huge.failedFetches")).isZero();
    }

    @Test
    void aRetriedIndeterminateStageYieldsEachRecordOnce() {
        assertThat(results.get("indeterminate.level")).isEqualTo("INDETERMINATE");
        assertThat(results.get("indeterminate.fetchFailures")).contains("FetchFailedException");
        assertHasEveryRecord("indeterminate.result");
        // Spark does not count what a failed task has read.
        assertThat(number("indeterminate.remoteBytes"))
                .isPositive()
                .isLessThanOrEqualTo(number("indeterminate.bytesFetched"));
    }

    @Test
    void migratedBlocksAreServedByTheirNewExecutor() {
        assertThat(number("unmoved.remoteBlocks"))
                .as("blocks of the executor that leaves")
                .isPositive();
        assertWasNotRecomputed("migrated");
        assertThat(number("migrated.blocksFetched"))
                .isEqualTo(number("migrated.remoteBlocks"))
                .isEqualTo(number("unmoved.mapTasks"));
    }

    @Test
    void blocksInTheFallbackStorageAreReadFromThere() {
        assertWasNotRecomputed("stored");
        assertThat(number("stored.remoteBlocks")).isZero();
    }

    @Test
    void anAddedExecutorFetchesThroughWeft() {
        assertHasEveryRecord("dynamic.result");
        assertThat(number("dynamic.bytesFetched")).isPositive().isEqualTo(number("dynamic.remoteBytes"));
        assertThat(results.get("dynamic.fetchFailures")).isEqualTo("[]");
    }

    @Test
    void shuffleTrackingKeepsTheExecutorThatHasTheBlocks() {
        assertThat(results.get("dynamic.kept")).isEqualTo("true");
        assertHasEveryRecord("dynamic.readAgain");
        assertThat(number("dynamic.mapTasks")).isOne();
    }

    @Test
    void anExecutorReleasedBeforeTheFirstShuffleLeavesNoEntry() {
        assertThat(results.get("dynamic.earlyExecutorIsListed")).isEqualTo("false");
    }

    private static void assertWasNotRecomputed(String read) {
        assertHasEveryRecord(read + ".result");
        assertThat(number(read + ".mapTasks")).isZero();
        assertThat(results.get(read + ".fetchFailures")).isEqualTo("[]");
    }

    private static void assertHasEveryRecord(String key) {
        assertThat(results.get(key)).startsWith("40000 rows").isEqualTo(results.get("records"));
    }

    private static long number(String key) {
        return Long.parseLong(results.get(key));
    }
}
