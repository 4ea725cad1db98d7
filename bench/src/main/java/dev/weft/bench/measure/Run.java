package dev.weft.bench.measure;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/** The turns of one set of fresh processes, in the order in which they were taken. The two sides alternate. */
record Run(List<Turn> turns) {
    /**
     * @param nanos the time of one message
     * @param crossingBefore the nanoseconds in which a cache line crossed just before the turn
     */
    record Turn(boolean isSubject, double nanos, double crossingBefore, double crossingAfter) {
        boolean isIn(HostState state) {
            return HostState.of(crossingBefore) == state && HostState.of(crossingAfter) == state;
        }
    }

    /** Two neighbouring turns. The host's speed seldom changes between them. */
    record Pair(Turn subject, Turn baseline) {
        /** Returns the subject's speed over the baseline's. */
        double ratio() {
            return baseline.nanos / subject.nanos;
        }

        boolean isIn(HostState state) {
            return subject.isIn(state) && baseline.isIn(state);
        }
    }

    /** Returns the median of a figure over the chosen pairs. Each turn is paired with both neighbours, so drift cancels. */
    OptionalDouble median(Predicate<Pair> chosen, ToDoubleFunction<Pair> figure) {
        List<Pair> pairs = new ArrayList<>();
        for (int index = 1; index < turns.size(); index++) {
            Turn earlier = turns.get(index - 1);
            Turn later = turns.get(index);
            pairs.add(earlier.isSubject ? new Pair(earlier, later) : new Pair(later, earlier));
        }
        double[] figures = pairs.stream().filter(chosen).mapToDouble(figure).toArray();
        return figures.length == 0 ? OptionalDouble.empty() : OptionalDouble.of(new Median().evaluate(figures));
    }
}
