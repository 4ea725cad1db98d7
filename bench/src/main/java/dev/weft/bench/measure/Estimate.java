package dev.weft.bench.measure;

import java.util.Arrays;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/**
 * A geometric mean over runs, with its 95% confidence interval. One run gives an interval without bounds.
 *
 * <p>Now and then a JVM compiles far worse code than its equals, so the highest and the lowest eighth of the runs are
 * left out. The interval is Tukey and McLaughlin's for such a trimmed mean.
 */
public record Estimate(double value, double low, double high, int runs) {
    /** Takes one figure for each run, since the turns of a run share its compiled code and are not independent. */
    static Estimate of(double... figures) {
        double[] sorted = Arrays.stream(figures).map(Math::log).sorted().toArray();
        int runs = sorted.length;
        int trimmed = runs / 8;
        int kept = runs - 2 * trimmed;
        double mean = StatUtils.mean(sorted, trimmed, kept);
        double[] winsorized = Arrays.stream(sorted)
                .map(each -> Math.clamp(each, sorted[trimmed], sorted[runs - 1 - trimmed]))
                .toArray();
        double margin = runs < 2
                ? Double.POSITIVE_INFINITY
                : new TDistribution(kept - 1).inverseCumulativeProbability(0.975)
                        * Math.sqrt(StatUtils.variance(winsorized) * (runs - 1) / kept / (kept - 1));
        return new Estimate(Math.exp(mean), Math.exp(mean - margin), Math.exp(mean + margin), runs);
    }

    /** Returns how far the interval reaches above the value, as a fraction of it. */
    double margin() {
        return high / value - 1;
    }
}
