package dev.weft.cli.perftest;

import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** ucx_perftest's CSV: a column for each batch file, then the figures. */
final class CsvReport implements Report {
    private static final String ROW = "%d,%.3f,%.3f,%.3f,%.2f,%.2f,%.0f,%.0f";

    /** Several threads have only overall figures. Unlike ucx_perftest, this keeps the other cells, empty. */
    private static final String TOTAL_ROW = "%d,,,%.3f,,%.2f,,%.0f";

    private final PrintWriter out;
    private final List<String> fileNames;
    private final double percentile;
    private final boolean finalOnly;

    CsvReport(PrintWriter out, List<String> fileNames, double percentile, boolean finalOnly) {
        this.out = out;
        this.fileNames = fileNames;
        this.percentile = percentile;
        this.finalOnly = finalOnly;
    }

    @Override
    public void begin() {
        String rank = String.format(Locale.ROOT, "%.1f", percentile);
        print(
                fileNames,
                "iterations," + rank + "_percentile_lat,avg_lat,overall_lat,avg_bw,overall_bw,avg_mr,overall_mr");
    }

    @Override
    public void interim(Case test, int thread, Result result) {
        if (!finalOnly) {
            print(test.names(), Figures.format(ROW, result));
        }
    }

    @Override
    public void endCase(Case test, List<Result> results) {
        print(
                test.names(),
                results.size() == 1
                        ? Figures.format(ROW, results.getFirst())
                        : Figures.formatTotal(TOTAL_ROW, results));
    }

    private void print(List<String> names, String figures) {
        out.println(names.stream().map(name -> text(name) + ",").collect(Collectors.joining()) + figures);
        out.flush();
    }

    /** Keeps a spreadsheet from taking a name for a formula, or for several cells. */
    private static String text(String name) {
        String cell = name.matches("(?s)[=+\\-@\\s].*") ? "'" + name : name;
        return cell.matches("[^\",;\\s]*") ? cell : '"' + cell.replace("\"", "\"\"") + '"';
    }
}
