package dev.weft.bench.report;

import dev.weft.bench.model.Percentile;
import dev.weft.bench.model.Workload;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** The range and the ticks of one side of a chart. */
public record Axis(String title, double least, double most, boolean logarithmic, List<Tick> ticks) {
    /** A labelled grid line. */
    public record Tick(double value, String label) {}

    private static final int MOST_TICKS = 12;

    public static Axis ofSizes(DoubleSummaryStatistics values) {
        List<Tick> ticks = new ArrayList<>();
        long step = values.getMax() / values.getMin() > 1 << MOST_TICKS ? 8 : 2;
        for (long size = (long) values.getMin(); size <= (long) values.getMax(); size *= step) {
            ticks.add(new Tick((double) size, Workload.spell(size)));
        }
        return new Axis("message size", values.getMin(), values.getMax(), true, ticks);
    }

    public static Axis ofPercentiles(DoubleSummaryStatistics values) {
        List<Tick> ticks = DoubleStream.of(50, 90, 99, 99.9, 99.99)
                .mapToObj(rank -> new Tick(new Percentile(rank).rarity(), label(rank) + "%"))
                .toList();
        return new Axis("percentile", values.getMin(), values.getMax(), true, ticks);
    }

    /** Returns an axis from one power of ten to another. */
    static Axis decades(String title, DoubleSummaryStatistics values) {
        int first = (int) Math.floor(Math.log10(values.getMin()));
        int last = Math.max(first + 1, (int) Math.ceil(Math.log10(values.getMax())));
        List<Tick> ticks = new ArrayList<>();
        for (int power = first; power <= last; power++) {
            ticks.add(new Tick(Math.pow(10, power), label(Math.pow(10, power))));
        }
        return new Axis(title, ticks.getFirst().value(), ticks.getLast().value(), true, ticks);
    }

    /** Returns an axis from zero, in round steps. */
    static Axis fromZero(String title, DoubleSummaryStatistics values) {
        double unit = Math.pow(10, Math.floor(Math.log10(values.getMax() / 6)));
        double step = DoubleStream.of(1, 2, 5, 10)
                .map(factor -> factor * unit)
                .filter(candidate -> values.getMax() / candidate <= 7)
                .findFirst()
                .orElseThrow();
        List<Tick> ticks = new ArrayList<>();
        for (int index = 0; index <= Math.ceil(values.getMax() / step); index++) {
            ticks.add(new Tick(index * step, label(index * step)));
        }
        return new Axis(title, 0, ticks.getLast().value(), false, ticks);
    }

    /** Returns where a value lies, from 0 to 1. */
    double place(double value) {
        return logarithmic ? Math.log(value / least) / Math.log(most / least) : (value - least) / (most - least);
    }

    /** Writes a figure with four significant digits at most. */
    static String label(double value) {
        NumberFormat format = NumberFormat.getInstance(Locale.US);
        format.setMaximumFractionDigits(9);
        return format.format(BigDecimal.valueOf(value).round(new MathContext(4)));
    }
}
