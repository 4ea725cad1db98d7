package dev.weft.bench.turns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutcomeTest {
    private static final Case RATE = new Case(new Workload(Transport.SHM, Workload.ONE_WAY, 8), Metric.RATE);

    @Test
    void eachTurnIsComparedWithBothOfItsNeighbours() {
        List<Double> subject = List.of(1.0, 2.0);
        List<Double> baseline = List.of(4.0, 16.0);
        assertThat(new Turns(subject, baseline, true).ratios()).containsExactly(4.0, 2.0, 8.0);
        assertThat(new Turns(subject, baseline, false).ratios()).containsExactly(4.0, 16.0, 8.0);
    }

    @Test
    void aChangeInTheMachinesSpeedLeavesTheRatioAlone() {
        Turns turns = new Turns(List.of(10.0, 10.0, 10.0, 50.0, 50.0), List.of(9.0, 9.0, 45.0, 45.0, 45.0), true);
        Outcome outcome = new Outcome(RATE, List.of(turns));
        assertThat(outcome.ratio()).isEqualTo(0.9);
        assertThat(outcome.toLine(0.95)).contains("0.90x", "MISSED");
        assertThat(outcome.toLine(0.8)).contains("met");
    }

    @Test
    void aRareStallShowsInTheOverallRatio() {
        Turns turns = new Turns(List.of(1.0, 1.0, 1.0, 1e18), List.of(1.0, 1.0, 1.0, 1.0), true);
        assertThat(new Outcome(RATE, List.of(turns)).toLine(0.8)).containsPattern("1.00x +0.75x");
    }
}
