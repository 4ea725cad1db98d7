package dev.weft.bench.measure;

import java.util.Arrays;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/** A geometric mean over runs, with its 95% confidence interval. One run gives an interval without bounds. */
public record Estimate(double value, double low, double high, int runs) {
    /** Takes one figure for each run, since the turns of a run share its compiled code and are not independent. */
    static Estimate of(double... figures) {
        double[] logarithms = Arrays.stream(figures).map(Math::log).toArray();
        int runs = figures.length;
        double mean = StatUtils.mean(logarithms);
        double margin = runs < 2
                ? Double.POSITIVE_INFINITY
                : new TDistribution(runs - 1).inverseCumulativeProbability(0.975)
                        * Math.sqrt(StatUtils.variance(logarithms) / runs);
        return new Estimate(Math.exp(mean), Math.exp(mean - margin), Math.exp(mean + margin), runs);
    }

    /** Returns how far the interval reaches above the value, as a fraction of it. */
    double margin() {
        return high / value - 1;
    }
}
