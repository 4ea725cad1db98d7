package dev.weft.cli.perftest;

import static dev.weft.cli.perftest.ParameterBlockTest.parse;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MeterTest {
    @Test
    void aPingPongCountsHalfOfEachIteration() {
        Meter meter = new Meter(parse("-t tag_lat"), 0);
        meter.start(1000);
        meter.sample(1, 1100);
        meter.sample(1, 1300);
        meter.sample(1, 2200);

        assertThat(meter.report(2200)).isEqualTo(new Result(3, 8, 100, 200, 200));
    }

    @Test
    void theRecentMeanStartsAtTheReportBeforeAndTheFlushCounts() {
        Meter meter = new Meter(parse("-t tag_bw -R 100"), 0);
        meter.start(0);
        meter.sample(10, 100);
        meter.report(100);
        meter.sample(10, 300);

        assertThat(meter.report(400)).isEqualTo(new Result(20, 8, 20, 30, 20));
    }

    @Test
    void thePercentileCoversTheLast2048Samples() {
        Meter meter = new Meter(parse("-t tag_bw -R 100"), 0);
        meter.start(0);
        meter.sample(1, 5000);
        for (int index = 1; index <= 2047; index++) {
            meter.sample(1, 5000 + index);
        }
        assertThat(meter.report(8000).percentileNanos()).isEqualTo(5000);
        meter.sample(1, 5000 + 2048);
        assertThat(meter.report(8000).percentileNanos()).isEqualTo(1);
    }

    @Test
    void onlyShortIterationsAreGrouped() {
        Meter meter = new Meter(parse("-t tag_bw"), 4000);
        meter.regroup(1000, 10_000);
        assertThat(meter.group()).isEqualTo(400);
        meter.regroup(1000, 5_000_000);
        assertThat(meter.group()).isEqualTo(1);
    }
}
