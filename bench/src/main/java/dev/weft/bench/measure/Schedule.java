package dev.weft.bench.measure;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the case that gets the next run. Every case gets a few, and the rest of the time goes to the widest interval,
 * with a preference for unclear verdicts.
 *
 * @param timePerCase the average over a suite's cases, after which no further run starts
 * @param leastRuns what each case gets, however long that takes
 */
public record Schedule(Duration timePerCase, int leastRuns) {
    /** A case is finished once its interval is this narrow, and its verdict is clear. */
    private static final double MARGIN = 0.015;

    /** Fewer runs can agree by chance. */
    private static final int RUNS_TO_FINISH = 4;

    Optional<Result> next(List<Result> results, Duration elapsed) {
        List<Result> live = results.stream()
                .filter(each -> each.verdict() != Verdict.FAILED)
                .toList();
        Optional<Result> fewestRuns = live.stream().min(Comparator.comparingInt(Result::runCount));
        long names =
                results.stream().map(each -> each.measured().id()).distinct().count();
        if (elapsed.compareTo(timePerCase.multipliedBy(names)) >= 0) {
            return fewestRuns.filter(each -> each.runCount() < leastRuns);
        }
        return fewestRuns
                .filter(each -> each.runCount() < Math.max(leastRuns, RUNS_TO_FINISH))
                .or(() -> live.stream()
                        .filter(each -> each.margin() > MARGIN || each.verdict() == Verdict.UNCLEAR)
                        .max(Comparator.comparingDouble(Schedule::urgency)));
    }

    private static double urgency(Result result) {
        return result.margin() + (result.verdict() == Verdict.UNCLEAR ? MARGIN : 0);
    }
}
