package dev.weft.bench.measure;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.Instance;
import dev.weft.bench.contender.Testbed;
import dev.weft.bench.contender.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Measures a suite. A run starts fresh processes for each contender, warms them up, and gives them alternating turns.
 *
 * @param progress gets a line for each run, and the reason for each failure
 * @param csv gets a line for each turn
 */
public record SuiteRunner(Testbed testbed, Schedule schedule, PrintWriter progress, PrintWriter csv) {
    public static final String CSV_HEADER = "suite,case,run,contender,nanos,crossing_before,crossing_after";

    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(10);

    /** The warm-up ends after this many rounds in a row with little compiling. */
    private static final int QUIET_ROUNDS = 2;

    /** A turn with all its figures. */
    private record Sample(Contender contender, Map<String, Double> figures, double before, double after) {
        Run.Turn toTurn(String figure, boolean isSubject) throws IOException {
            Double nanos = figures.get(figure);
            if (nanos == null) {
                throw new IOException("a turn gave no figure '" + figure + "', only " + figures.keySet());
            }
            return new Run.Turn(isSubject, nanos, before, after);
        }
    }

    public List<Result> measure(Suite suite) throws InterruptedException {
        List<Result> results = suite.cases().stream().map(Result::new).toList();
        long start = System.nanoTime();
        try (CacheLineProbe probe = new CacheLineProbe(testbed)) {
            Optional<Result> next = schedule.next(results, Duration.ZERO);
            while (next.isPresent()) {
                Workload workload = next.get().measured().workload();
                addRun(
                        suite,
                        results.stream()
                                .filter(each -> each.measured().workload().equals(workload))
                                .toList(),
                        probe);
                next = schedule.next(results, Duration.ofNanos(System.nanoTime() - start));
            }
        } finally {
            suite.contenders().forEach(Contender::finish);
        }
        return results;
    }

    /** The results are those of one workload. */
    private void addRun(Suite suite, List<Result> results, CacheLineProbe probe) throws InterruptedException {
        Workload workload = results.getFirst().measured().workload();
        long start = System.nanoTime();
        try {
            List<Sample> samples = run(suite, workload, results.getFirst().runCount() % 2 == 0, probe);
            for (Result result : results) {
                List<Run.Turn> turns = new ArrayList<>();
                Contender rival = suite.rivals().get(result.measured().rival());
                for (Sample sample : samples) {
                    boolean isSubject = sample.contender().equals(suite.subject());
                    if (isSubject || sample.contender().equals(rival)) {
                        turns.add(sample.toTurn(result.measured().metric().figure(), isSubject));
                    }
                }
                record(suite, rival, result, new Run(turns), System.nanoTime() - start);
            }
        } catch (IOException failure) {
            progress.println(workload.id() + " failed: " + failure.getMessage());
            results.forEach(Result::fail);
        }
    }

    private void record(Suite suite, Contender rival, Result result, Run run, long nanos) {
        String id = result.measured().id();
        result.add(run);
        progress.printf(
                Locale.ROOT,
                "%s, run %d: %.3fx in %.1f s%n",
                suite.rivals().size() == 1 ? id : id + " over " + rival.name(),
                result.runCount(),
                run.median(_ -> true, Run.Pair::ratio).orElseThrow(),
                (double) nanos / 1e9);
        for (Run.Turn turn : run.turns()) {
            csv.printf(
                    Locale.ROOT,
                    "%s,%s,%d,%s,%.3f,%.1f,%.1f%n",
                    suite.name(),
                    id,
                    result.runCount(),
                    (turn.isSubject() ? suite.subject() : rival).name(),
                    turn.nanos(),
                    turn.crossingBefore(),
                    turn.crossingAfter());
        }
    }

    /** Successive runs swap the order of everything, so that neither side gains from going first. */
    private List<Sample> run(Suite suite, Workload measured, boolean subjectIsFirst, CacheLineProbe probe)
            throws IOException, InterruptedException {
        List<Contender> order =
                subjectIsFirst ? suite.contenders() : suite.contenders().reversed();
        for (Contender contender : order) {
            contender.prepare(measured, testbed);
        }
        List<Instance> instances = new ArrayList<>();
        try {
            for (Contender contender : order) {
                instances.add(contender.start(measured, testbed));
            }
            for (Instance instance : instances) {
                instance.connect();
            }
            warmUp(instances);
            List<Sample> turns = new ArrayList<>();
            double before = probe.crossingNanos();
            while (turns.size() < measured.turns().count() * order.size() / 2) {
                int index = turns.size() % order.size();
                Map<String, Double> figures = instances.get(index).takeTurn();
                double after = probe.crossingNanos();
                turns.add(new Sample(order.get(index), figures, before, after));
                before = after;
            }
            return turns;
        } finally {
            instances.reversed().forEach(Instance::close);
        }
    }

    /** The warm-up alternates too, so that the code that runs after a pause is compiled before the measurement. */
    private static void warmUp(List<Instance> instances) throws IOException, InterruptedException {
        long start = System.nanoTime();
        for (int quiet = 0; quiet < QUIET_ROUNDS && System.nanoTime() - start < LONGEST_WARM_UP.toNanos(); ) {
            boolean allAreQuiet = true;
            for (Instance instance : instances) {
                allAreQuiet &= instance.takeWarmUpTurn();
            }
            quiet = allAreQuiet ? quiet + 1 : 0;
        }
    }
}
