package dev.weft.bench.turns;

import java.util.ArrayList;
import java.util.List;

/**
 * The nanoseconds for each message, in the turns of one set of processes. They were taken in the order subject,
 * baseline, subject and so on, or the other way round.
 */
record Turns(List<Double> subject, List<Double> baseline, boolean subjectWasFirst) {
    /**
     * Returns the subject's speed over the baseline's, for every two neighbouring turns. A machine's speed changes every
     * few seconds, but seldom between those two. Each turn is compared with both neighbours, so a drift cancels out.
     */
    List<Double> ratios() {
        List<Double> ratios = new ArrayList<>();
        for (int round = 0; round < subject.size(); round++) {
            if (round > 0) {
                ratios.add(
                        subjectWasFirst
                                ? baseline.get(round - 1) / subject.get(round)
                                : baseline.get(round) / subject.get(round - 1));
            }
            ratios.add(baseline.get(round) / subject.get(round));
        }
        return ratios;
    }

    /** Returns the ratio of the messages moved in all turns. Unlike a median, it counts a rare, long stall. */
    double overallRatio() {
        return totalRate(subject) / totalRate(baseline);
    }

    private static double totalRate(List<Double> nanos) {
        return nanos.stream().mapToDouble(each -> 1 / each).sum();
    }
}
