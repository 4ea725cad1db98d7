package dev.weft.bench;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.Rig;
import dev.weft.bench.report.Table;
import dev.weft.bench.turns.Comparison;
import dev.weft.bench.turns.ComparisonRunner;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code bin/bench} runs, inside its network namespace. */
@Command(
        name = "bench",
        description = "Runs Weft beside its rivals, pinned and in turns, and writes CSV and charts.",
        footer = {"%nOne ratio, quickly:", "  bin/bench --case shm/tag_lat/8 --with ucx --runs 3 --seconds 0.3"})
public final class Bench implements Callable<Integer> {
    private final PrintWriter out = new PrintWriter(System.out, true, System.out.charset());
    private final PrintWriter err = new PrintWriter(System.err, true, System.err.charset());
    private final Path checkout =
            Path.of(System.getProperty("weft.checkout", "")).toAbsolutePath();

    @Mixin
    Selection selection = new Selection();

    @Option(
            names = "--against",
            paramLabel = "COMMIT",
            description = "Compare this build with that commit's, by turns.")
    @Nullable
    String commit;

    @Option(names = "--cpus", paramLabel = "CPU", split = ",", description = "The client's and the server's processor.")
    List<Integer> processors = new ArrayList<>();

    @Option(names = "--out", paramLabel = "FOLDER", description = "Where results go (bench/target/results).")
    @Nullable
    Path folder;

    @Option(names = "--add", description = "Pool the runs with those in the folder, instead of replacing their cases.")
    boolean addsRuns;

    @Option(names = "--report", description = "Measure nothing: print the folder's table, and draw its charts again.")
    boolean reports;

    @Option(names = "--list", description = "Only list the cases that would run, and their contenders.")
    boolean lists;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private Bench() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).setUsageHelpWidth(110).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        try {
            if (commit != null || selection.suiteNames.contains(Comparisons.FAIRNESS)) {
                return compare(selection.narrow(comparison())) ? 0 : 1;
            }
            List<Heat> heats = selection.plan(Catalog.SUITES, Catalog.CONTENDERS);
            if (lists) {
                heats.forEach(this::list);
                return 0;
            }
            Archive archive = new Archive(resultsFolder());
            if (reports) {
                report(archive);
                return 0;
            }
            return run(withoutTheMissing(heats), archive) ? 0 : 1;
        } catch (IllegalArgumentException e) {
            err.println("bench: " + e.getMessage());
            return 2;
        }
    }

    private Comparison comparison() throws IOException {
        if (selection.suiteNames.size() + (commit == null ? 0 : 1) > 1 || reports || addsRuns) {
            throw new IllegalArgumentException("--against and fairness take no other suite, --report or --add");
        }
        // bin/bench has built the commit, while it still had the network.
        return commit == null
                ? Comparisons.fairness()
                : Comparisons.against(commit, Path.of(System.getProperty("weft.against")));
    }

    private boolean compare(Comparison comparison) throws IOException, InterruptedException {
        if (lists) {
            comparison.groups().stream()
                    .flatMap(List::stream)
                    .forEach(each -> out.println(each.workload().id()));
            return true;
        }
        List<Integer> pair = twoProcessors();
        out.println(describeMachine(pair));
        Rig rig = new Rig(
                checkout,
                scratch(),
                pair.getFirst(),
                pair.getLast(),
                comparison.effort().seconds());
        return new ComparisonRunner(comparison, rig, out, err).run();
    }

    private void report(Archive archive) throws IOException {
        if (archive.results.entries().isEmpty()) {
            throw new IllegalArgumentException("there are no results in " + archive.folder);
        }
        archive.save();
        Table.print(archive.results.entries(), out);
    }

    private boolean run(List<Heat> heats, Archive archive) throws IOException, InterruptedException {
        List<Integer> pair = twoProcessors();
        String machine = describeMachine(pair);
        archive.claimFor(machine);
        Path scratch = scratch();
        out.println(machine);
        return new Tournament(
                        seconds -> new Rig(checkout, scratch, pair.getFirst(), pair.getLast(), seconds),
                        archive,
                        addsRuns,
                        out,
                        err)
                .run(heats);
    }

    private List<Integer> twoProcessors() throws IOException {
        List<Integer> pair = processors.isEmpty() ? Machine.twoProcessors() : processors;
        if (pair.size() != 2 || pair.getFirst().equals(pair.getLast())) {
            throw new IllegalArgumentException("--cpus takes two different processors, such as 0,1");
        }
        return pair;
    }

    private static String describeMachine(List<Integer> pair) throws IOException {
        return Machine.describe() + "; pinned to " + pair;
    }

    private Path resultsFolder() {
        return folder != null ? folder : checkout.resolve("bench/target/results");
    }

    private Path scratch() throws IOException {
        return Files.createDirectories(resultsFolder().toAbsolutePath().resolve("last-run"));
    }

    private List<Heat> withoutTheMissing(List<Heat> heats) {
        heats.stream()
                .flatMap(heat -> heat.contenders().stream())
                .distinct()
                .forEach(each -> each.lack()
                        .ifPresent(lack -> err.println("left out " + each.name() + ", which needs " + lack)));
        return heats.stream()
                .map(heat -> new Heat(
                        heat.suite(),
                        heat.cases(),
                        heat.contenders().stream()
                                .filter(each -> each.lack().isEmpty())
                                .toList(),
                        heat.effort()))
                .toList();
    }

    private void list(Heat heat) {
        String contenders = heat.contenders().stream().map(Contender::name).collect(Collectors.joining(" "));
        out.printf("%-11s %-26s %s%n", heat.suite().name(), heat.name(), contenders);
    }
}
