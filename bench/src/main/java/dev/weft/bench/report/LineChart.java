package dev.weft.bench.report;

import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Results;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** A line chart as SVG, with each line named at the right. */
public final class LineChart implements Chart {
    private static final int WIDTH = 860;
    private static final int HEIGHT = 460;
    private static final int LEFT = 96;
    private static final int RIGHT = WIDTH - 140;
    private static final int TOP = 78;
    private static final int BOTTOM = HEIGHT - 60;

    private record Point(double x, double y) {}

    private final String name;
    private final String title;
    private final Function<DoubleSummaryStatistics, Axis> horizontal;
    private final Metric metric;
    private final Map<String, List<Point>> lines = new LinkedHashMap<>();

    /** Takes the file's name without its ending, a title, and a maker of the horizontal axis for a range of values. */
    public LineChart(String name, String title, Function<DoubleSummaryStatistics, Axis> horizontal, Metric metric) {
        this.name = name;
        this.title = title;
        this.horizontal = horizontal;
        this.metric = metric;
    }

    @Override
    public String name() {
        return name;
    }

    public void add(String contender, double x, double y) {
        lines.computeIfAbsent(contender, _ -> new ArrayList<>()).add(new Point(x, y));
    }

    @Override
    public boolean isEmpty() {
        return lines.values().stream().allMatch(points -> points.size() < 2);
    }

    @Override
    public String toSvg(List<String> contenders) {
        Axis across = horizontal.apply(range(Point::x));
        String unit = metric.unit().replace("us", "µs");
        Axis up = metric.lowerIsBetter() ? Axis.decades(unit, range(Point::y)) : Axis.fromZero(unit, range(Point::y));
        Svg svg = new Svg(WIDTH, HEIGHT, title, (metric.lowerIsBetter() ? "Lower" : "Higher") + " is better");
        drawGrid(svg, across, up);
        List<String> order = lines.keySet().stream()
                .sorted(Comparator.comparingInt(contenders::indexOf))
                .toList();
        // The first contender is drawn last, on top.
        for (String contender : order.reversed()) {
            String colour = Svg.colour(contenders, contender);
            drawLine(svg, contender, colour, across, up, TOP + 8 + 22 * order.indexOf(contender));
        }
        return svg.finish();
    }

    private static void drawGrid(Svg svg, Axis across, Axis up) {
        for (Axis.Tick tick : up.ticks()) {
            double y = y(up, tick.value());
            svg.add("<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, y, RIGHT);
            svg.text(LEFT - 8, y + 4, "text-anchor='end'", Svg.FAINT_INK, tick.label());
        }
        for (Axis.Tick tick : across.ticks()) {
            double x = x(across, tick.value());
            svg.add("<path d='M%.1f %dV%d' stroke='#eee'/>", x, TOP, BOTTOM + 4);
            svg.text(x, BOTTOM + 20, "text-anchor='middle'", Svg.FAINT_INK, tick.label());
        }
        svg.text((LEFT + RIGHT) / 2.0, BOTTOM + 44, "text-anchor='middle'", Svg.INK, across.title());
        svg.text(-(TOP + BOTTOM) / 2.0, 28, "text-anchor='middle' transform='rotate(-90)'", Svg.INK, up.title());
    }

    private void drawLine(Svg svg, String contender, String colour, Axis across, Axis up, int legendY) {
        List<Point> points = lines.getOrDefault(contender, List.of()).stream()
                .map(point -> new Point(x(across, point.x()), y(up, point.y())))
                .toList();
        String path = points.stream()
                .map(point -> String.format(Locale.ROOT, "%.1f %.1f", point.x(), point.y()))
                .collect(Collectors.joining("L"));
        svg.add(
                "<path d='M%sM%d %dh22' fill='none' stroke='%s' stroke-width='%s' stroke-linejoin='round'/>",
                path, RIGHT + 18, legendY, colour, contender.equals(Results.WEFT) ? "3" : "1.75");
        points.forEach(
                point -> svg.add("<circle cx='%.1f' cy='%.1f' r='2.75' fill='%s'/>", point.x(), point.y(), colour));
        svg.text(RIGHT + 46, legendY + 4, "font-size='13'", Svg.INK, contender);
    }

    private DoubleSummaryStatistics range(ToDoubleFunction<Point> coordinate) {
        return lines.values().stream()
                .flatMap(List::stream)
                .mapToDouble(coordinate)
                .summaryStatistics();
    }

    private static double x(Axis axis, double value) {
        return LEFT + (RIGHT - LEFT) * axis.place(value);
    }

    private static double y(Axis axis, double value) {
        return BOTTOM - (BOTTOM - TOP) * axis.place(value);
    }
}
