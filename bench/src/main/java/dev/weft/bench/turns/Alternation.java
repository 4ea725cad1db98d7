package dev.weft.bench.turns;

import dev.weft.bench.contender.Rig;
import dev.weft.bench.model.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One run: starts both contestants' processes together, and gives them alternating turns at each workload. */
final class Alternation {
    private static final Duration TURN = Duration.ofMillis(50);
    private static final Duration WARM_UP_TURN = Duration.ofMillis(20);
    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(8);

    /** Rounds without compiling that end the warm-up. */
    private static final int QUIET_ROUNDS = 3;

    private final ProcessPair first;
    private final ProcessPair second;

    private Alternation(ProcessPair first, ProcessPair second) {
        this.first = first;
        this.second = second;
    }

    /** Returns the turns of each workload. */
    static List<Turns> run(Comparison comparison, List<Workload> workloads, boolean subjectIsFirst, Rig rig)
            throws IOException, InterruptedException {
        List<Contestant> order = List.of(comparison.subject(), comparison.baseline());
        order = subjectIsFirst ? order : order.reversed();
        int rounds = (int) Math.ceil(rig.seconds() * 1000 / (double) TURN.toMillis());
        try (ProcessPair first = new ProcessPair(order.getFirst(), workloads.getFirst(), rig);
                ProcessPair second = new ProcessPair(order.getLast(), workloads.getFirst(), rig)) {
            try {
                return new Alternation(first, second).measure(workloads, rounds, subjectIsFirst);
            } catch (IOException failure) {
                throw new IOException(failure.getMessage() + first.complaints() + second.complaints(), failure);
            }
        }
    }

    private List<Turns> measure(List<Workload> workloads, int rounds, boolean subjectIsFirst)
            throws IOException, InterruptedException {
        first.admitCrowd();
        second.admitCrowd();
        List<Turns> turns = new ArrayList<>();
        for (Workload workload : workloads) {
            first.prepare(workload);
            second.prepare(workload);
            warmUp();
            List<Double> firsts = new ArrayList<>();
            List<Double> seconds = new ArrayList<>();
            for (int round = 0; round < rounds; round++) {
                firsts.add(first.takeTurn(TURN));
                seconds.add(second.takeTurn(TURN));
            }
            first.checkCrowd();
            second.checkCrowd();
            turns.add(subjectIsFirst ? new Turns(firsts, seconds, true) : new Turns(seconds, firsts, false));
        }
        return turns;
    }

    private void warmUp() throws IOException, InterruptedException {
        long start = System.nanoTime();
        for (int quiet = 0; quiet < QUIET_ROUNDS && System.nanoTime() - start < LONGEST_WARM_UP.toNanos(); ) {
            first.takeTurn(WARM_UP_TURN);
            second.takeTurn(WARM_UP_TURN);
            first.startResting();
            second.startResting();
            boolean firstIsQuiet = first.finishResting();
            quiet = second.finishResting() && firstIsQuiet ? quiet + 1 : 0;
        }
    }
}
