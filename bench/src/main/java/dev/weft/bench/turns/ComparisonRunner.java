package dev.weft.bench.turns;

import dev.weft.bench.contender.Rig;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Runs a comparison, and prints each group's lines as soon as it has them. */
public record ComparisonRunner(Comparison comparison, Rig rig, PrintWriter out, PrintWriter err) {
    /** Returns whether every case could be measured. */
    public boolean run() throws InterruptedException {
        out.println(Outcome.heading(comparison));
        List<Outcome> outcomes = new ArrayList<>();
        int failed = 0;
        for (List<Case> group : comparison.groups()) {
            try {
                for (Outcome outcome : measure(group)) {
                    out.println(outcome.toLine(comparison.target()));
                    outcomes.add(outcome);
                }
            } catch (IOException failure) {
                group.forEach(each -> out.println(each.workload().id() + " FAILED"));
                err.println(failure.getMessage());
                failed += group.size();
            }
        }
        long met = outcomes.stream()
                .filter(each -> each.meets(comparison.target()))
                .count();
        out.printf(
                "%nA ratio above 1 means that '%s' is faster. Target of %sx met: %d; missed: %d; failed: %d.%n",
                comparison.subject().name(), comparison.target(), met, outcomes.size() - met, failed);
        return failed == 0;
    }

    /** Each run has new JVMs, since their JITs differ in luck, and the other contestant goes first. */
    private List<Outcome> measure(List<Case> group) throws IOException, InterruptedException {
        List<Workload> workloads = group.stream().map(Case::workload).toList();
        List<List<Turns>> runs = new ArrayList<>();
        for (int run = 0; run < comparison.effort().runs(); run++) {
            runs.add(Alternation.run(comparison, workloads, run % 2 == 0, rig));
        }
        return IntStream.range(0, group.size())
                .mapToObj(index -> new Outcome(
                        group.get(index),
                        runs.stream().map(run -> run.get(index)).toList()))
                .toList();
    }
}
