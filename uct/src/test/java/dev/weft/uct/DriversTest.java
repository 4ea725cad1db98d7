package dev.weft.uct;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.Commands;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the suites over libuct's drivers. */
@Tag("extended")
class DriversTest {
    private static final String PROTOCOL_SUITES = """
            ActiveMessage Atomic Budget Cancel Close Completion EndpointMatching Flush LaneChoice Listener Misuse
            PeerFailure PendingQueue Region RemoteEvent Sleep Stream TagMatching TagTransfer""";

    @ParameterizedTest
    @CsvSource({"UCX_1_22, posix", "UCX_1_22, sysv", "UCX_1_22, tcp", "UCX_1_13, posix"})
    void theSuitesPass(Release release, String driver) {
        List<String> classes = conformance();
        classes.addFirst("dev.weft.uct.binding.BindingSuite");
        classes.add(DeathSuite.class.getName());
        assertPassed(release.suites(driver, classes));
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

    private static List<String> conformance() {
        List<String> classes = new ArrayList<>(List.of(LaneSuite.class.getName(), TeardownSuite.class.getName()));
        Stream.of(PROTOCOL_SUITES.split("\\s+")).forEach(name -> classes.add("dev.weft.conformance." + name + "Test"));
        return classes;
    }

    /** libuct complains of what it finds left over. */
    private static void assertPassed(List<String> command) {
        assertThat(Commands.run(command)).contains("leaked: 0").doesNotContainPattern("UCX +(WARN|FATAL)");
    }
}
