package dev.weft.bench;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.Testbed;
import dev.weft.bench.measure.Case;
import dev.weft.bench.measure.Result;
import dev.weft.bench.measure.Schedule;
import dev.weft.bench.measure.Suite;
import dev.weft.bench.measure.SuiteRunner;
import dev.weft.bench.measure.Verdict;
import dev.weft.bench.report.Docs;
import dev.weft.bench.report.Table;
import dev.weft.bench.suites.Suites;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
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
        description = "Compares Weft with a rival, or with another commit, by giving them alternating turns.",
        exitCodeOnExecutionException = 4,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:No case is below its target.",
            "1:A case is below its target, beyond noise.",
            "2:The command line is wrong.",
            "3:Noise hides whether a case meets its target. Give it more --seconds.",
            "4:A case could not be measured."
        })
public final class Bench implements Callable<Integer> {
    /** A build may be this much slower than the commit that it is compared with. */
    private static final double LEAST_RATIO_AGAINST_COMMIT = 0.97;

    private final PrintWriter out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
    private final PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    private final Path checkout =
            Path.of(System.getProperty("weft.checkout", "")).toAbsolutePath();

    @Mixin
    Selection selection = new Selection();

    @Option(
            names = "--against",
            paramLabel = "COMMIT",
            description = "Compare with that commit's Weft instead of the suite's rival. The target is 0.97x.")
    @Nullable
    String commit;

    @Option(names = "--seconds", description = "The most time for a case, on average (default: ${DEFAULT-VALUE}).")
    int seconds = 25;

    @Option(names = "--runs", description = "The fewest runs for a case (default: ${DEFAULT-VALUE}).")
    int runs = 3;

    @Option(names = "--cpus", paramLabel = "CPU", split = ",", description = "The client's and the server's processor.")
    List<Integer> processors = new ArrayList<>();

    @Option(names = "--write-docs", description = "Put the results in docs/performance.md and docs/headline.svg.")
    boolean writesDocs;

    @Option(names = "--list", description = "Only list the cases, of all suites if none is named.")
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
            List<Suite> all = Suites.all(checkout);
            if (lists) {
                for (Suite suite :
                        selection.choose(all, all.stream().map(Suite::name).toList())) {
                    suite.cases().stream()
                            .map(Case::id)
                            .distinct()
                            .forEach(id -> out.printf("%-14s %s%n", suite.name(), id));
                }
                return 0;
            }
            if (seconds < 0 || runs < 1) {
                throw new IllegalArgumentException("--seconds must be at least 0, and --runs at least 1");
            }
            if (writesDocs && (commit != null || selection.changesCases())) {
                throw new IllegalArgumentException("--write-docs takes whole suites, against their own rivals");
            }
            List<Suite> suites = new ArrayList<>();
            for (Suite suite : selection.choose(all, List.of(Suites.HEADLINE))) {
                suites.add(commit == null ? suite : against(commit, suite));
            }
            return switch (measure(suites)) {
                case OK -> 0;
                case SLOWER -> 1;
                case UNCLEAR -> 3;
                case FAILED -> 4;
            };
        } catch (IllegalArgumentException wrong) {
            err.println("bench: " + wrong.getMessage());
            return 2;
        }
    }

    /** {@code bin/bench} has built the commit, while it still had the network. */
    private static Suite against(String commit, Suite suite) throws IOException {
        Contender other = suite.subject().withBuild(commit, Path.of(System.getProperty("weft.against")));
        return new Suite(
                suite.name(),
                suite.subject(),
                List.of(other),
                suite.cases().stream()
                        .map(each -> each.against(0, LEAST_RATIO_AGAINST_COMMIT))
                        .distinct()
                        .toList());
    }

    /** Returns the worst verdict. */
    private Verdict measure(List<Suite> suites) throws IOException, InterruptedException {
        List<Integer> pair = Machine.twoProcessors(processors);
        Path folder = Files.createDirectories(checkout.resolve("bench/target/last-run"));
        Testbed testbed = new Testbed(checkout, folder, pair.getFirst(), pair.getLast());
        out.println(Machine.describe() + "; pinned to " + pair);
        List<Verdict> verdicts = new ArrayList<>();
        try (PrintWriter csv = new PrintWriter(Files.newBufferedWriter(folder.resolve("turns.csv")), true)) {
            csv.println(SuiteRunner.CSV_HEADER);
            SuiteRunner runner = new SuiteRunner(testbed, new Schedule(Duration.ofSeconds(seconds), runs), err, csv);
            for (Suite suite : suites) {
                List<Result> results = runner.measure(suite);
                results.forEach(each -> verdicts.add(each.verdict()));
                report(suite, results);
            }
        }
        return Collections.max(verdicts);
    }

    private void report(Suite suite, List<Result> results) throws IOException {
        out.printf(
                "%n%s: the speed of '%s' over '%s', with 95%% confidence intervals.%n%n%s",
                suite.name(),
                suite.subject().name(),
                suite.rivals().stream().map(Contender::name).collect(Collectors.joining("', '")),
                Table.of(suite, results));
        if (writesDocs && results.stream().noneMatch(each -> each.verdict() == Verdict.FAILED)) {
            Docs docs = new Docs(checkout.resolve("docs"));
            docs.writeMachine(Machine.describe());
            docs.writeTable(suite, results);
            if (suite.name().equals(Suites.HEADLINE)) {
                docs.writeChart(results);
            }
        }
    }
}
