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

    public List<Result> measure(Suite suite) throws InterruptedException {
        List<Result> results = suite.cases().stream()
                .map(each -> new Result(each, suite.leastRatio()))
                .toList();
        long start = System.nanoTime();
        try (CacheLineProbe probe = new CacheLineProbe(testbed)) {
            for (Optional<Result> next;
                    (next = schedule.next(results, Duration.ofNanos(System.nanoTime() - start))).isPresent(); ) {
                addRun(suite, next.get(), probe);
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
            first.warmUp();
            second.warmUp();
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
}
