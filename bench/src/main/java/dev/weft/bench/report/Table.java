package dev.weft.bench.report;

import dev.weft.bench.measure.Case;
import dev.weft.bench.measure.Estimate;
import dev.weft.bench.measure.HostState;
import dev.weft.bench.measure.Result;
import dev.weft.bench.measure.Suite;
import dev.weft.bench.measure.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A suite's results in Markdown, padded so that a terminal shows them well too. An empty column is left out. */
public final class Table {
    /** With fewer runs in a state, its interval is too wide to say anything. */
    private static final int LEAST_RUNS_IN_STATE = 3;

    private final List<Result> results;
    private final List<List<String>> columns = new ArrayList<>();

    private Table(List<Result> results) {
        this.results = results;
    }

    public static String of(Suite suite, List<Result> results) {
        Table table = new Table(results.stream()
                .filter(result -> result.measured().rival() == 0)
                .toList());
        table.add("Case", result -> "`" + result.measured().id() + "`");
        table.add("Runs", result -> String.valueOf(result.runCount()));
        if (suite.rivals().size() == 1) {
            table.addOnlyRival(
                    suite.subject().name() + " / " + suite.rivals().getFirst().name());
            table.add(
                    suite.rivals().getFirst().name() + "'s best",
                    result -> suite.rivals()
                            .getFirst()
                            .choiceFor(result.measured().workload()));
        } else {
            table.addRivals(suite, results);
        }
        return table.toMarkdown();
    }

    private void addOnlyRival(String sides) {
        add("Ratio", result -> ratio(result.overall()));
        add("Target", Table::target);
        add("Verdict", Table::verdict);
        add(sides, result -> sides(result.measured(), result.overall()));
        for (HostState state : HostState.values()) {
            String name = state == HostState.FAST ? "Fast state" : "Slow state";
            add(name + ": ratio", result -> ratio(in(state, result)));
            add(sides, result -> sides(result.measured(), in(state, result)));
        }
    }

    /** Each rival has a column, with its figure and then the subject's ratio to it. */
    private void addRivals(Suite suite, List<Result> all) {
        add(
                suite.subject().name(),
                result -> result.overall()
                        .map(each -> figure(result.measured(), each.subjectNanos()))
                        .orElse(verdict(result)));
        for (int index = 0; index < suite.rivals().size(); index++) {
            int rival = index;
            add(
                    suite.rivals().get(rival).name(),
                    line -> all.stream()
                            .filter(each -> each.measured().rival() == rival
                                    && each.measured()
                                            .id()
                                            .equals(line.measured().id()))
                            .map(Table::comparison)
                            .collect(Collectors.joining()));
        }
    }

    private static String comparison(Result result) {
        String judgement = target(result).isEmpty() ? "" : "; target " + target(result) + ", " + verdict(result);
        return result.overall()
                .map(each ->
                        figure(result.measured(), each.baselineNanos()) + ": " + ratio(result.overall()) + judgement)
                .orElse("");
    }

    private static String target(Result result) {
        return result.measured().target() > 0
                ? String.format(Locale.ROOT, "%.2fx", result.measured().target())
                : "";
    }

    private static String verdict(Result result) {
        return result.measured().target() > 0 || result.verdict() == Verdict.FAILED
                ? result.verdict().name().toLowerCase(Locale.ROOT)
                : "";
    }

    private static String figure(Case measured, double nanos) {
        return measured.format(nanos) + " " + measured.metric().unit();
    }

    private static Optional<Result.Figures> in(HostState state, Result result) {
        return result.in(state).filter(figures -> figures.ratio().runs() >= LEAST_RUNS_IN_STATE);
    }

    private static String ratio(Optional<Result.Figures> figures) {
        if (figures.isEmpty()) {
            return "";
        }
        Estimate ratio = figures.get().ratio();
        String format = ratio.runs() < 2 ? "%.2fx" : ratio.value() < 10 ? "%.2fx (%.2f–%.2f)" : "%.1fx (%.1f–%.1f)";
        return String.format(Locale.ROOT, format, ratio.value(), ratio.low(), ratio.high());
    }

    private static String sides(Case measured, Optional<Result.Figures> figures) {
        return figures.map(
                        each -> measured.format(each.subjectNanos()) + " / " + figure(measured, each.baselineNanos()))
                .orElse("");
    }

    private void add(String heading, Function<Result, String> cell) {
        List<String> cells = results.stream().map(cell).toList();
        if (!cells.stream().allMatch(String::isEmpty)) {
            int width = cells.stream().mapToInt(String::length).reduce(heading.length(), Math::max);
            columns.add(Stream.concat(Stream.of(heading, "-".repeat(width)), cells.stream())
                    .map(text -> text + " ".repeat(width - text.length()))
                    .toList());
        }
    }

    private String toMarkdown() {
        StringBuilder text = new StringBuilder();
        for (int line = 0; line < columns.getFirst().size(); line++) {
            int index = line;
            text.append(
                    columns.stream().map(column -> column.get(index)).collect(Collectors.joining(" | ", "| ", " |\n")));
        }
        return text.toString();
    }
}
