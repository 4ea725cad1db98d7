package dev.weft.cli.perftest;

import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** ucx_perftest's table. */
final class TableReport implements Report {
    private static final String RULE = "+--------------+--------------+----------+---------+---------"
            + "+----------+----------+-----------+-----------+";
    private static final int LABEL_AND_COUNT_WIDTH = 28;

    private final PrintWriter out;
    private final Parameters common;
    private final boolean finalOnly;
    private final String row;
    private final String totalRow;

    TableReport(PrintWriter out, Parameters common, boolean finalOnly, boolean groupsDigits) {
        this.out = out;
        this.common = common;
        this.finalOnly = finalOnly;
        String grouping = groupsDigits ? "," : "";
        row = "%_d %10.3f %9.3f %9.3f %11.2f %10.2f %_11.0f %_11.0f".replace("_", grouping);
        totalRow = "%_d %30.3f %22.2f %_23.0f".replace("_", grouping);
    }

    @Override
    public void begin() {
        boolean latency =
                TestKind.named(common.test).map(TestKind::measuresLatency).orElse(false)
                        || Collective.named(common.test).isPresent();
        out.println("+--------------+--------------+------------------------------+---------------------"
                + "+-----------------------+");
        out.printf(
                "|              |              |       %8s (usec)        |   bandwidth (MB/s)  |  message rate (msg/s) |%n",
                latency ? "latency" : "overhead");
        out.println(RULE);
        out.printf(
                Locale.ROOT,
                "|    %5s     | # iterations | %4.1f%%ile | average | overall |  average |  overall |  average  |  overall  |%n",
                finalOnly ? "Test" : "Stage",
                common.percentile);
        out.println(RULE);
        out.flush();
    }

    @Override
    public void beginCase(Case test) {
        if (!finalOnly && !test.names().isEmpty()) {
            String title = "+" + test.name();
            out.println(title + RULE.substring(Math.min(title.length(), RULE.length() - 1)));
        }
    }

    @Override
    public void interim(Case test, int thread, Result result) {
        if (!finalOnly) {
            print("[thread " + thread + "]", Figures.format(row, result));
        }
    }

    @Override
    public void endCase(Case test, List<Result> results) {
        print(
                finalOnly ? test.name() : "Final:",
                results.size() == 1 ? Figures.format(row, results.getFirst()) : Figures.formatTotal(totalRow, results));
    }

    /** The label and the count share two columns, so that a long name does not push the figures out of theirs. */
    private void print(String label, String figures) {
        int gap = Math.max(1, LABEL_AND_COUNT_WIDTH - label.length() - figures.indexOf(' '));
        out.println(label + " ".repeat(gap) + figures);
        out.flush();
    }
}
