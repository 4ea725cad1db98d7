package dev.weft.bench.suite;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Results;
import dev.weft.bench.report.Chart;
import java.util.List;

/** Cases that belong together. Every contender that can run a case takes part in it. */
public interface Suite {
    /** The ratio of a figure that takes 20% longer than its rival's. */
    double WITHIN_A_FIFTH = 1 / 1.2;

    /** How many times each contender runs each case, and for about how long. */
    record Effort(int runs, double seconds) {}

    String name();

    /** Returns the cases in groups. A group has one transport, and a contender may run it in one pair of processes. */
    List<List<Case>> groups(boolean quick);

    Effort effort(boolean quick);

    /** Tells whether {@code --quick} runs it unasked. */
    default boolean isInQuickRun() {
        return true;
    }

    default boolean admits(Contender contender) {
        return true;
    }

    default List<Chart> charts(Results results) {
        return List.of();
    }
}
