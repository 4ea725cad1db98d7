package dev.weft.bench;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.Rig;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Workload;
import dev.weft.bench.report.Chart;
import dev.weft.bench.report.Row;
import dev.weft.bench.suite.Suite;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;

/** Runs heats, and reports after each, so that an interrupted run keeps what it has. */
final class Tournament {
    private final DoubleFunction<Rig> rigForSeconds;
    private final Path folder;
    private final PrintWriter out;
    private final PrintWriter progress;
    private final Map<Suite, Results> resultsBySuite = new HashMap<>();
    private final List<Row> rows = new ArrayList<>();
    private final long startNanos = System.nanoTime();
    private int turnsDone;
    private int failures;

    Tournament(DoubleFunction<Rig> rigForSeconds, Path folder, PrintWriter out, PrintWriter progress) {
        this.rigForSeconds = rigForSeconds;
        this.folder = folder;
        this.out = out;
        this.progress = progress;
    }

    /** Returns whether every run gave its figures. A missed target is a figure like any other. */
    boolean run(List<Heat> heats) throws IOException, InterruptedException {
        int turns = heats.stream().mapToInt(Heat::turns).sum();
        for (Heat heat : heats) {
            Results results = resultsBySuite.computeIfAbsent(heat.suite(), _ -> new Results());
            for (int round = 0; round < heat.effort().runs(); round++) {
                for (Contender contender : heat.turnsOfRound(round)) {
                    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
                    progress.printf(
                            "[%d/%d, %d:%02d] %s %s%n",
                            ++turnsDone,
                            turns,
                            elapsed.toMinutes(),
                            elapsed.toSecondsPart(),
                            heat.name(),
                            contender.name());
                    takeTurn(heat, contender, results);
                }
            }
            save(heat, results);
        }
        printTable();
        return failures == 0;
    }

    private void takeTurn(Heat heat, Contender contender, Results results) throws InterruptedException {
        List<Workload> workloads = heat.workloadsOf(contender);
        try {
            List<Measurement> measurements = contender.measure(
                    workloads, rigForSeconds.apply(heat.effort().seconds()));
            for (int index = 0; index < workloads.size(); index++) {
                results.add(workloads.get(index), contender.name(), measurements.get(index));
            }
        } catch (IOException e) {
            failures++;
            progress.println(contender.name() + " failed: " + e.getMessage());
        }
    }

    private void save(Heat heat, Results results) throws IOException {
        for (Case each : heat.cases()) {
            rows.addAll(Row.of(heat.suite().name(), each, results));
        }
        Files.write(
                folder.resolve("results.csv"),
                Stream.concat(Stream.of(Row.CSV_HEADING), rows.stream().map(Row::toCsvLine))
                        .toList());
        List<String> contenders =
                Catalog.CONTENDERS.stream().map(Contender::name).distinct().toList();
        for (Chart chart : heat.suite().charts(results)) {
            if (chart.hasLine()) {
                Files.writeString(folder.resolve(chart.name() + ".svg"), chart.toSvg(contenders));
            }
        }
    }

    private void printTable() {
        out.println(Row.TABLE_HEADING);
        for (int index = 0; index < rows.size(); index++) {
            Row row = rows.get(index);
            out.println(row.toTableLine(index == 0 || !rows.get(index - 1).of().equals(row.of())));
        }
        out.printf(
                "%nA ratio above 1 means that Weft is faster. Targets met: %d; unclear: %d; missed: %d. Failed runs: %d.%n",
                count(Row.Verdict.MET), count(Row.Verdict.UNCLEAR), count(Row.Verdict.MISSED), failures);
        out.println("The figures and charts are in " + folder);
    }

    private long count(Row.Verdict verdict) {
        return rows.stream().mapToLong(row -> row.countTargets(verdict)).sum();
    }
}
