package dev.weft.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.collectives.Bootstrap;
import dev.weft.collectives.Group;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LogisticRegressionTest {
    private static final Path MPIRUN = Path.of(
            System.getenv()
                    .getOrDefault("WEFT_OPEN_MPI", System.getProperty("user.home") + "/.cache/weft/openmpi-5.0.11"),
            "bin/mpirun");

    /** Ranks add the same terms as one process, but in another order, and so round differently. */
    private static final double ROUNDING = 1e-12;

    @Test
    void oneProcessComesCloseToTheTrueWeights() {
        assertThat(trainAlone()).containsExactly(LogisticRegression.TRUE_WEIGHTS, within(0.1));
    }

    @Test
    @Tag("extended")
    void underMpirunAllRanksGetTheSameBitsAndTheModelOfOneProcess() throws Exception {
        assertThat(MPIRUN).as("Open MPI, whose folder WEFT_OPEN_MPI may name").isExecutable();
        List<String> command = new ArrayList<>(List.of("unshare", "--map-root-user", "--net"));
        command.addAll(List.of("sh", "-c", "ip link set lo up && exec \"$@\"", "sh"));
        command.addAll(List.of(MPIRUN.toString(), "--allow-run-as-root", "--oversubscribe", "-n", "3"));
        command.addAll(Program.javaCommand("all", LogisticRegression.class));

        try (Program mpirun = new Program(command)) {
            List<String> lines = mpirun.awaitSuccess();

            assertThat(lines).isNotEmpty();
            String model = lines.getFirst().split(": ", 2)[1];
            assertThat(lines)
                    .containsExactlyInAnyOrder(
                            "Rank 0 of 3: " + model, "Rank 1 of 3: " + model, "Rank 2 of 3: " + model);
            assertThat(parse(model)).containsExactly(trainAlone(), within(ROUNDING));
        }
    }

    private static double[] trainAlone() {
        try (Group group = Group.join(Bootstrap.fromEnvironment(Map.of()))) {
            return LogisticRegression.train(group);
        }
    }

    private static double[] parse(String model) {
        return Stream.of(model.substring(1, model.length() - 1).split(", ", -1))
                .mapToDouble(Double::parseDouble)
                .toArray();
    }
}
