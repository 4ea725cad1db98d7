package dev.weft.bench.report;

import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.DoubleStream;

/** Bars from 1x to Weft's ratio over one rival, grouped by transport, each with the two medians that it comes from. */
public final class RatioChart implements Chart {
    private static final int WIDTH = 800;
    private static final int TOP = 72;
    private static final int ROW = 28;
    private static final int LEFT = 190;
    private static final int RIGHT = 530;
    private static final int WEFT_COLUMN = 640;
    private static final int RIVAL_COLUMN = 705;
    private static final List<Double> GRID = List.of(0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0);

    private record Bar(Workload workload, Metric metric, double weft, double rival) {
        double ratio() {
            return metric.speedRatio(weft, rival);
        }
    }

    private final String name;
    private final String title;
    private final String rival;
    private final List<Bar> bars;

    public RatioChart(String name, String title, String rival, List<Results.Entry> entries) {
        this.name = name;
        this.title = title;
        this.rival = rival;
        bars = entries.stream().flatMap(entry -> barOf(entry, rival).stream()).toList();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isEmpty() {
        return bars.isEmpty();
    }

    @Override
    public String toSvg(List<String> contenders) {
        List<Transport> transports = bars.stream()
                .map(bar -> bar.workload().transport())
                .distinct()
                .sorted()
                .toList();
        int bottom = TOP + ROW * (bars.size() + transports.size());
        Svg svg = new Svg(
                WIDTH,
                bottom + 36,
                title,
                "Ratio of the medians, on a logarithmic scale. Right of 1×, Weft is faster.");
        Axis axis = axis();
        for (Axis.Tick tick : axis.ticks()) {
            double x = x(axis, tick.value());
            svg.add(
                    "<path d='M%.1f %dV%d' stroke='%s'/>",
                    x, TOP + ROW / 2, bottom + 4, tick.value() == 1 ? Svg.INK : "#e4e4e4");
            svg.text(x, bottom + 20, "text-anchor='middle'", Svg.FAINT_INK, tick.label());
        }
        svg.text(WEFT_COLUMN, TOP + 19, "text-anchor='end' font-weight='bold'", Svg.INK, Results.WEFT);
        svg.text(RIVAL_COLUMN, TOP + 19, "text-anchor='end' font-weight='bold'", Svg.INK, rival);
        int y = TOP;
        for (Transport transport : transports) {
            String heading = Character.toUpperCase(transport.description().charAt(0))
                    + transport.description().substring(1);
            svg.text(Svg.MARGIN, y + 19, "font-size='14' font-weight='bold'", Svg.INK, heading);
            y += ROW;
            for (Bar bar : bars) {
                if (bar.workload().transport() == transport) {
                    draw(svg, axis, bar, y, Svg.colour(contenders, bar.ratio() >= 1 ? Results.WEFT : rival));
                    y += ROW;
                }
            }
        }
        return svg.finish();
    }

    private static Optional<Bar> barOf(Results.Entry entry, String rival) {
        return entry.summaryOf(Results.WEFT)
                .flatMap(own -> entry.summaryOf(rival)
                        .map(other -> new Bar(entry.of().workload(), own.metric(), own.median(), other.median())));
    }

    private Axis axis() {
        var ratios = DoubleStream.concat(DoubleStream.of(0.8, 2), bars.stream().mapToDouble(Bar::ratio))
                .summaryStatistics();
        List<Axis.Tick> ticks = GRID.stream()
                .filter(value -> value >= ratios.getMin() && value <= ratios.getMax())
                .map(value -> new Axis.Tick(value, Axis.label(value) + "×"))
                .toList();
        return new Axis("", ratios.getMin(), ratios.getMax(), true, ticks);
    }

    private static void draw(Svg svg, Axis axis, Bar bar, int y, String colour) {
        double from = x(axis, Math.min(1, bar.ratio()));
        double to = x(axis, Math.max(1, bar.ratio()));
        int baseline = y + 18;
        svg.text(
                Svg.MARGIN + 12,
                baseline,
                "font-size='14'",
                Svg.INK,
                Workload.spell(bar.workload().size()) + " " + bar.metric().name());
        svg.add("<rect x='%.1f' y='%d' width='%.1f' height='18' fill='%s'/>", from, y + 4, to - from, colour);
        svg.text(to + 6, baseline, "font-size='14' font-weight='bold'", colour, round(bar.ratio(), 2) + "×");
        svg.text(WEFT_COLUMN, baseline, "text-anchor='end'", Svg.INK, round(bar.weft(), 3));
        svg.text(RIVAL_COLUMN, baseline, "text-anchor='end'", Svg.INK, round(bar.rival(), 3));
        svg.text(
                RIVAL_COLUMN + 12,
                baseline,
                "",
                Svg.FAINT_INK,
                bar.metric().unit().replace("us", "µs"));
    }

    /** Keeps trailing zeros, which are significant. */
    private static String round(double figure, int digits) {
        BigDecimal rounded = BigDecimal.valueOf(figure).round(new MathContext(digits));
        int decimals = Math.max(0, digits - rounded.precision() + rounded.scale());
        return String.format(Locale.US, "%,." + decimals + "f", rounded);
    }

    private static double x(Axis axis, double ratio) {
        return LEFT + (RIGHT - LEFT) * axis.place(ratio);
    }
}
