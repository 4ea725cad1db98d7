package dev.weft.bench.turns;

import dev.weft.bench.model.Case;
import dev.weft.bench.suite.Suite;
import java.util.List;

/**
 * What to measure by alternating turns.
 *
 * @param target the least speed of the subject, over the baseline's
 * @param groups the cases of a group share their transport and API, and run one after another in the same processes
 * @param effort how many times each group gets new processes, and how long each contestant is then measured in a case
 */
public record Comparison(
        Contestant subject, Contestant baseline, double target, List<List<Case>> groups, Suite.Effort effort) {}
