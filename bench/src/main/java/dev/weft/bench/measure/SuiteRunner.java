package dev.weft.bench.measure;

import dev.weft.bench.contender.Case;
import dev.weft.bench.contender.Instance;
import dev.weft.bench.contender.Testbed;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Measures a suite. A run starts fresh processes for both contenders, warms them up, and gives them alternating turns.
 *
 * @param progress gets a line for each run, and the reason for each failure
 * @param csv gets a line for each turn
 */
public record SuiteRunner(Testbed testbed, Schedule schedule, PrintWriter progress, PrintWriter csv) {
    public static final String CSV_HEADER = "suite,case,run,contender,nanos,crossing_before,crossing_after";

    private static final int TURNS_PER_RUN = 10;
    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(10);

    /** The warm-up ends after this many rounds in a row with little compiling. */
    private static final int QUIET_ROUNDS = 2;

    public List<Result> measure(Suite suite) throws InterruptedException {
        List<Result> results = suite.cases().stream()
                .map(each -> new Result(each, suite.leastRatio()))
                .toList();
        long start = System.nanoTime();
        try (CacheLineProbe probe = new CacheLineProbe(testbed)) {
            Optional<Result> next = schedule.next(results, Duration.ZERO);
            while (next.isPresent()) {
                addRun(suite, next.get(), probe);
                next = schedule.next(results, Duration.ofNanos(System.nanoTime() - start));
            }
        }
        return results;
    }

    private void addRun(Suite suite, Result result, CacheLineProbe probe) throws InterruptedException {
        String id = result.measured().id();
        long start = System.nanoTime();
        try {
            Run run = run(suite, result.measured(), result.runCount() % 2 == 0, probe);
            result.add(run);
            progress.printf(
                    Locale.ROOT,
                    "%s, run %d: %.3fx in %.1f s%n",
                    id,
                    result.runCount(),
                    run.median(_ -> true, Run.Pair::ratio).orElseThrow(),
                    (double) (System.nanoTime() - start) / 1e9);
            for (Run.Turn turn : run.turns()) {
                csv.printf(
                        Locale.ROOT,
                        "%s,%s,%d,%s,%.3f,%.1f,%.1f%n",
                        suite.name(),
                        id,
                        result.runCount(),
                        (turn.isSubject() ? suite.subject() : suite.baseline()).name(),
                        turn.nanos(),
                        turn.crossingBefore(),
                        turn.crossingAfter());
            }
        } catch (IOException failure) {
            progress.println(id + " failed: " + failure.getMessage());
            result.fail();
        }
    }

    /** Successive runs swap the order of everything, so that neither side gains from going first. */
    private Run run(Suite suite, Case measured, boolean subjectIsFirst, CacheLineProbe probe)
            throws IOException, InterruptedException {
        try (Instance first = (subjectIsFirst ? suite.subject() : suite.baseline()).start(measured, testbed);
                Instance second = (subjectIsFirst ? suite.baseline() : suite.subject()).start(measured, testbed)) {
            first.connect();
            second.connect();
            warmUp(first, second);
            List<Run.Turn> turns = new ArrayList<>();
            double before = probe.crossingNanos();
            while (turns.size() < (measured.operation().isSpark() ? 2 : TURNS_PER_RUN)) {
                boolean isFirst = turns.size() % 2 == 0;
                double nanos = (isFirst ? first : second).takeTurn();
                double after = probe.crossingNanos();
                turns.add(new Run.Turn(isFirst == subjectIsFirst, nanos, before, after));
                before = after;
            }
            return new Run(turns);
        }
    }

    /** The warm-up alternates too, so that the code that runs after a pause is compiled before the measurement. */
    private static void warmUp(Instance first, Instance second) throws IOException, InterruptedException {
        long start = System.nanoTime();
        for (int quiet = 0; quiet < QUIET_ROUNDS && System.nanoTime() - start < LONGEST_WARM_UP.toNanos(); ) {
            boolean firstIsQuiet = first.takeWarmUpTurn();
            quiet = second.takeWarmUpTurn() && firstIsQuiet ? quiet + 1 : 0;
        }
    }
}
