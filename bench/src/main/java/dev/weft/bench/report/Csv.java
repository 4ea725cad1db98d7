package dev.weft.bench.report;

import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Results in a file. The last column holds every run, and the summaries before it are worked out anew on reading. */
public final class Csv {
    private static final List<String> COLUMNS = List.of(Row.CSV_HEADING.split(",", -1));

    private Csv() {}

    /** Replaces the file in one step, so that an interrupted run loses nothing. */
    public static void write(Results results, Path file) throws IOException {
        Stream<String> rows = results.entries().stream()
                .flatMap(entry -> Row.of(entry).stream())
                .map(Row::toCsvLine);
        Path next = file.resolveSibling(file.getFileName() + ".next");
        Files.write(next, Stream.concat(Stream.of(Row.CSV_HEADING), rows).toList());
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /**
     * Reads a file back.
     *
     * @param withTargets gives a suite's own version of a case
     * @throws IllegalArgumentException if a line is damaged
     */
    public static Results read(Path file, BiFunction<String, Case, Case> withTargets) throws IOException {
        Results results = new Results();
        List<String> lines = Files.readAllLines(file);
        for (int index = 0; index < lines.size(); index++) {
            try {
                if (!lines.get(index).isBlank() && !lines.get(index).equals(Row.CSV_HEADING)) {
                    add(List.of(lines.get(index).split(",", -1)), withTargets, results);
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(
                        "line " + (index + 1) + " of " + file + " is damaged: " + e.getMessage(), e);
            }
        }
        return results;
    }

    private static void add(List<String> cells, BiFunction<String, Case, Case> withTargets, Results results) {
        if (cells.size() != COLUMNS.size()) {
            throw new IllegalArgumentException("it has " + cells.size() + " columns instead of " + COLUMNS.size());
        }
        Transport transport = Transport.valueOf(cell(cells, "transport").toUpperCase(Locale.ROOT));
        Workload workload = new Workload(transport, cell(cells, "test"), Long.parseLong(cell(cells, "bytes")));
        Metric recorded = new Metric(cell(cells, "figure"), cell(cells, "unit"), (_, _) -> Double.NaN);
        Case of = withTargets.apply(cell(cells, "suite"), new Case(workload, recorded));
        for (String figure : cell(cells, "runs").split(" ", -1)) {
            results.add(cell(cells, "suite"), of, cell(cells, "contender"), Double.parseDouble(figure));
        }
    }

    private static String cell(List<String> cells, String column) {
        return cells.get(COLUMNS.indexOf(column));
    }
}
