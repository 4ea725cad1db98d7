package dev.weft.uct;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.Commands;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the suites over libuct's drivers. */
@Tag("extended")
class DriversTest {
    @ParameterizedTest
    @CsvSource({"UCX_1_22, posix", "UCX_1_22, sysv", "UCX_1_22, tcp", "UCX_1_13, posix"})
    void theSuitesPass(Release release, String driver) {
        List<String> classes = Suites.named(".binding.BindingSuite .binding.TransferSuite");
        classes.addAll(Suites.conformance());
        assertPassed(release.suites(driver, classes));
    }

    @ParameterizedTest
    @CsvSource({"UCX_1_22, posix", "UCX_1_22, tcp", "UCX_1_13, posix"})
    void aSecuredContextUsesOnlyTheDriversThatItNames(Release release, String driver) {
        assertPassed(release.suites(driver, Suites.named(".SecuritySuite")));
    }

    /** This runs with the optimizing compiler, without which the calls allocate. */
    @Test
    void smallOperationsAllocateNothing() {
        assertPassed(Release.UCX_1_22.suites("posix", List.of(), Suites.named("DriverAllocationSuite")));
    }

    @Test
    @EnabledIfSystemProperty(named = "weft.full", matches = "true")
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void hugeTransfersArrive() {
        assertPassed(Release.UCX_1_22.suites("posix", List.of(), Suites.named("DriverHugeSuite")));
    }

    @ParameterizedTest
    @EnumSource
    void scarceSlotsAreSharedFairlyAndGivenUpCleanly(Release release) {
        List<String> classes = List.of(ScarcitySuite.class.getName(), TeardownSuite.class.getName());
        assertPassed(release.suites("posix", classes, "UCX_MM_FIFO_SIZE=4"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"uct/posix", "uct/sysv"})
    void theLauncherIncludesTheModule(String transport) {
        List<String> command = Release.UCX_1_22.environment("UCX_TLS=" + transport + ",tcp");
        command.addAll(List.of("../bin/weft", "perftest", "--pair", "--verify", "-t", "tag_bw"));
        command.addAll(List.of("-s", "100001", "-n", "200", "-w", "0"));
        assertThat(Commands.run(command)).containsPattern("(?m)^lanes: " + transport + "$");
    }

    /** libuct complains of what it finds left over. One test has it destroy an endpoint that it cannot cancel. */
    private static void assertPassed(List<String> command) {
        assertPassed(Commands.run(command));
    }

    static void assertPassed(String output) {
        assertThat(output).contains("leaked: 0").doesNotContainPattern("UCX +(WARN(?! +destroying txqp)|FATAL)");
    }
}
