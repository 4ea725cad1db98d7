package dev.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.model.Case;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class SelectionTest {
    @Test
    void oneCaseRunsOnceWithTheNamedRival() {
        List<Heat> heats = plan("--case", "tcp/tag_bw/1m", "--with", "ucx", "--runs", "3");

        assertThat(heats).extracting(Heat::name).containsExactly("tcp/tag_bw/1M");
        assertThat(heats.getFirst().contenders()).extracting(Contender::name).containsExactly("weft", "ucx");
        assertThat(heats.getFirst().turns()).isEqualTo(6);
    }

    @Test
    void theSweepCoversEveryPowerOfTwo() {
        List<Heat> heats = plan("sizes", "--case", "shm/*");

        assertThat(heats).extracting(Heat::name).containsExactly("shm/tag_lat/8..64M", "shm/tag_bw/8..64M");
        assertThat(heats.getFirst().cases()).hasSize(24);
    }

    @Test
    void everyListedNameChoosesItsCases() {
        for (Heat listed : plan()) {
            assertThat(plan(listed.suite().name(), "--case", listed.name()))
                    .flatExtracting(Heat::cases)
                    .usingElementComparator((one, other) -> one.isSameFigureAs(other) ? 0 : 1)
                    .containsExactlyElementsOf(listed.cases());
        }
    }

    @Test
    void figuresOfOneSizeAreNamedWithoutARange() {
        assertThat(plan("shuffle", "--case", "tcp/*")).extracting(Heat::name).containsExactly("tcp/spark_fetch/2G");
    }

    @Test
    void everyTargetHasItsRivalInTheHeat() {
        for (Heat heat : plan()) {
            for (Case each : heat.cases()) {
                assertThat(heat.contenders().stream().filter(entrant -> entrant.runs(each.workload())))
                        .extracting(Contender::name)
                        .contains("weft")
                        .containsAll(
                                each.targets().stream().map(Case.Target::rival).toList());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"--with,mpi,choose from weft", "--case,shm/none,--list", "--runs,0,above 0", "tail,fast,headline"})
    void aWrongChoiceIsExplained(String first, String second, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> plan(first, second))
                .withMessageContaining(reason);
    }

    @Test
    void readsTheKernelsProcessorLists() {
        assertThat(Machine.parseList("0-2,8")).containsExactly(0, 1, 2, 8);
    }

    @Test
    void onlyOtherProgramsOnTheChosenProcessorsDisturb() {
        String system = """
                cpu  900 0 900 0 0 0 0 0 0 0
                cpu0 100 1 20 5000 7 7 7 3 0 0
                cpu1 700 0 700 5000 7 7 7 0 0 0
                cpu2 200 0 40 5000 7 7 7 0 0 0
                """;
        String own = "42 (a) b) S 1 42 42 0 -1 0 9 9 9 9 10 4 250 50 20 0";

        assertThat(Disturbance.foreignTicks(system, own, List.of("cpu0", "cpu2")))
                .isEqualTo(364 - 314);
    }

    private static List<Heat> plan(String... arguments) {
        return CommandLine.populateCommand(new Selection(), arguments).plan(Catalog.SUITES, Catalog.CONTENDERS);
    }
}
