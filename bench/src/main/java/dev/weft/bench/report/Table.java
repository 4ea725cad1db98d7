package dev.weft.bench.report;

import dev.weft.bench.model.Results;
import java.io.PrintWriter;
import java.util.List;

/** Results as text, with a count of the verdicts. */
public final class Table {
    private Table() {}

    public static void print(List<Results.Entry> entries, PrintWriter out) {
        out.println(Row.TABLE_HEADING);
        for (Results.Entry entry : entries) {
            List<Row> rows = Row.of(entry);
            rows.forEach(row -> out.println(row.toTableLine(row.equals(rows.getFirst()))));
        }
        out.printf(
                "%nA ratio above 1 means that Weft is better. Targets met: %d; unclear: %d; missed: %d.%n",
                count(entries, Row.Verdict.MET),
                count(entries, Row.Verdict.UNCLEAR),
                count(entries, Row.Verdict.MISSED));
    }

    private static long count(List<Results.Entry> entries, Row.Verdict verdict) {
        return entries.stream()
                .flatMap(entry -> Row.of(entry).stream())
                .mapToLong(row -> row.countTargets(verdict))
                .sum();
    }
}
