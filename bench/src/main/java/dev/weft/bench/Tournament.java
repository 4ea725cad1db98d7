package dev.weft.bench;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.Rig;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Workload;
import dev.weft.bench.report.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;

/** Runs heats, and reports after each, so that an interrupted run keeps what it has. */
final class Tournament {
    private final DoubleFunction<Rig> rigForSeconds;
    private final Archive archive;
    private final boolean addsRuns;
    private final PrintWriter out;
    private final PrintWriter progress;
    private final long startNanos = System.nanoTime();
    private int turnsDone;
    private int failures;
    private int disturbed;

    /** Unless it adds runs, a heat replaces what the archive holds of its cases. */
    Tournament(
            DoubleFunction<Rig> rigForSeconds,
            Archive archive,
            boolean addsRuns,
            PrintWriter out,
            PrintWriter progress) {
        this.rigForSeconds = rigForSeconds;
        this.archive = archive;
        this.addsRuns = addsRuns;
        this.out = out;
        this.progress = progress;
    }

    /** Returns whether every run gave its figures. A missed target is a figure like any other. */
    boolean run(List<Heat> heats) throws IOException, InterruptedException {
        int turns = heats.stream().mapToInt(Heat::turns).sum();
        for (Heat heat : heats) {
            if (!addsRuns) {
                heat.cases().forEach(each -> archive.results.forget(heat.suite().name(), each));
            }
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
                    takeTurn(heat, contender);
                }
            }
            archive.save();
        }
        Table.print(heats.stream().flatMap(this::entriesOf).toList(), out);
        out.println("Failed runs: " + failures + ". Disturbed runs: " + disturbed + ". The figures and charts are in "
                + archive.folder);
        return failures == 0;
    }

    private void takeTurn(Heat heat, Contender contender) throws InterruptedException {
        List<Workload> workloads = heat.workloadsOf(contender);
        try {
            Rig rig = rigForSeconds.apply(heat.effort().seconds());
            Disturbance disturbance = new Disturbance(rig.clientProcessor(), rig.serverProcessor());
            List<Measurement> measurements = contender.measure(workloads, rig);
            note(disturbance.percent());
            for (Case each : heat.cases()) {
                int index = workloads.indexOf(each.workload());
                if (index >= 0) {
                    double figure = each.metric().reader().applyAsDouble(each.workload(), measurements.get(index));
                    archive.results.add(heat.suite().name(), each, contender.name(), figure);
                }
            }
        } catch (IOException e) {
            failures++;
            progress.println(contender.name() + " failed: " + e.getMessage());
        }
    }

    private void note(long disturbedPercent) {
        if (disturbedPercent > 0) {
            disturbed++;
            progress.println("    disturbed: other programs took " + disturbedPercent + "% of a processor");
        }
    }

    private Stream<Results.Entry> entriesOf(Heat heat) {
        return heat.cases().stream()
                .flatMap(each -> archive.results.find(heat.suite().name(), each).stream());
    }
}
