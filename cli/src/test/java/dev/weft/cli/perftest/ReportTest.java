package dev.weft.cli.perftest;

import static dev.weft.cli.perftest.ParameterBlockTest.parse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    private static final Result RESULT = new Result(2000, 1 << 20, 1500, 4000, 2000);

    private final StringWriter text = new StringWriter();
    private final PrintWriter out = new PrintWriter(text);
    private final Parameters parameters = parse("-t tag_lat");

    @Test
    void theTableIsUcxs() {
        Report report = new TableReport(out, parameters, false, false);
        report.begin();
        report.endCase(new Case(List.of(), parameters), List.of(RESULT));

        assertThat(text.toString()).isEqualTo("""
                +--------------+--------------+------------------------------+---------------------+-----------------------+
                |              |              |        latency (usec)        |   bandwidth (MB/s)  |  message rate (msg/s) |
                +--------------+--------------+----------+---------+---------+----------+----------+-----------+-----------+
                |    Stage     | # iterations | 50.0%ile | average | overall |  average |  overall |  average  |  overall  |
                +--------------+--------------+----------+---------+---------+----------+----------+-----------+-----------+
                Final:                  2000      1.500     4.000     2.000   250000.00  500000.00      250000      500000
                """);
    }

    @Test
    void threadsAddUpAndDigitsCanBeGrouped() {
        new TableReport(out, parameters, true, true)
                .endCase(new Case(List.of("a", "b"), parameters), List.of(RESULT, RESULT));

        assertThat(text.toString()).isEqualToNormalizingWhitespace("a/b 2,000 2.000 1000000.00 1,000,000");
    }

    @Test
    void aNameStaysTextInCsv() {
        Report report = new CsvReport(out, List.of("a;b", "plain"), 99.9, true);
        report.begin();
        report.endCase(new Case(List.of("=1+1", "x,\"y\""), parameters), List.of(RESULT));
        report.endCase(new Case(List.of("@me", "8"), parameters), List.of(RESULT, RESULT));

        assertThat(text.toString().lines())
                .containsExactly(
                        "\"a;b\",plain,iterations,99.9_percentile_lat,avg_lat,overall_lat,avg_bw,overall_bw,avg_mr,overall_mr",
                        "'=1+1,\"x,\"\"y\"\"\",2000,1.500,4.000,2.000,250000.00,500000.00,250000,500000",
                        "'@me,8,2000,,,2.000,,1000000.00,,1000000");
    }
}
