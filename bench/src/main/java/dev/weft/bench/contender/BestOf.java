package dev.weft.bench.contender;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/** The fastest of several native contenders. A short trial before a workload's first run chooses it. */
public final class BestOf implements Contender {
    private static final int TRIAL_ROUNDS = 5;

    private final String name;
    private final List<Contender> candidates;
    private final Map<Workload, Contender> winners = new HashMap<>();

    public BestOf(String name, List<Contender> candidates) {
        this.name = name;
        this.candidates = candidates;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void prepare(Workload measured, Testbed testbed) throws IOException, InterruptedException {
        if (!winners.containsKey(measured)) {
            winners.put(measured, holdTrial(measured, testbed));
        }
    }

    @Override
    public Instance start(Workload measured, Testbed testbed) throws IOException, InterruptedException {
        return Objects.requireNonNull(winners.get(measured), "no trial was held")
                .start(measured, testbed);
    }

    @Override
    public String choiceFor(Workload measured) {
        Contender winner = winners.get(measured);
        return winner == null ? "" : winner.name();
    }

    /** The candidates alternate, and their median turns count, so that a change in the host's speed does not decide. */
    private Contender holdTrial(Workload measured, Testbed testbed) throws IOException, InterruptedException {
        List<Instance> instances = new ArrayList<>();
        try {
            for (Contender candidate : candidates) {
                instances.add(candidate.start(measured, testbed));
            }
            for (Instance instance : instances) {
                instance.connect();
            }
            double[][] nanos = new double[instances.size()][TRIAL_ROUNDS];
            for (int round = 0; round < TRIAL_ROUNDS; round++) {
                for (int index = 0; index < instances.size(); index++) {
                    nanos[index][round] = Objects.requireNonNull(
                            instances.get(index).takeTurn().get(Instance.TIME));
                }
            }
            return candidates.get(IntStream.range(0, nanos.length)
                    .boxed()
                    .min(Comparator.comparingDouble(index -> new Median().evaluate(nanos[index])))
                    .orElseThrow());
        } finally {
            instances.forEach(Instance::close);
        }
    }
}
