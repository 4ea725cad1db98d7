package dev.weft.bench.model;

import java.util.List;

/** One contender's figures in one case, in the order of its runs. There is at least one. */
public record Summary(String contender, Metric metric, List<Double> figures) {
    public double median() {
        return medianOf(figures);
    }

    public static double medianOf(List<Double> figures) {
        List<Double> sorted = figures.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    public double best() {
        return metric.lowerIsBetter() ? least() : most();
    }

    /** Returns the distance from the worst run to the best, in percent of the median. */
    public double spreadPercent() {
        return 100 * (most() - least()) / Math.abs(median());
    }

    private double least() {
        return figures.stream().min(Double::compare).orElseThrow();
    }

    private double most() {
        return figures.stream().max(Double::compare).orElseThrow();
    }
}
