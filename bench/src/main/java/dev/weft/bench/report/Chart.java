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
public final class Chart {
    private static final int WIDTH = 860;
    private static final int HEIGHT = 460;
    private static final int LEFT = 84;
    private static final int RIGHT = WIDTH - 130;
    private static final int TOP = 72;
    private static final int BOTTOM = HEIGHT - 60;
    private static final String INK = "#222";
    private static final String FAINT_INK = "#666";

    /** Okabe and Ito's colours, which colour-blind readers can tell apart. */
    private static final List<String> COLOURS =
            List.of("#0072B2", "#D55E00", "#E69F00", "#009E73", "#CC79A7", "#777777", "#56B4E9", "#000000");

    private record Point(double x, double y) {}

    private final String name;
    private final String title;
    private final Function<DoubleSummaryStatistics, Axis> horizontal;
    private final Metric metric;
    private final Map<String, List<Point>> lines = new LinkedHashMap<>();

    /** Takes the file's name without its ending, a title, and a maker of the horizontal axis for a range of values. */
    public Chart(String name, String title, Function<DoubleSummaryStatistics, Axis> horizontal, Metric metric) {
        this.name = name;
        this.title = title;
        this.horizontal = horizontal;
        this.metric = metric;
    }

    public String name() {
        return name;
    }

    public void add(String contender, double x, double y) {
        lines.computeIfAbsent(contender, _ -> new ArrayList<>()).add(new Point(x, y));
    }

    /** Tells whether there is a line to draw. */
    public boolean hasLine() {
        return lines.values().stream().anyMatch(points -> points.size() > 1);
    }

    /** Draws the chart. A contender's colour comes from its place in the list, so it is the same in every chart. */
    public String toSvg(List<String> contenders) {
        Axis across = horizontal.apply(range(Point::x));
        String unit = metric.unit().replace("us", "µs");
        Axis up = metric.lowerIsBetter() ? Axis.decades(unit, range(Point::y)) : Axis.fromZero(unit, range(Point::y));
        StringBuilder svg = new StringBuilder();
        add(
                svg,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'"
                        + " font-family='Helvetica, Arial, sans-serif' font-size='12' role='img'>",
                WIDTH,
                HEIGHT);
        add(svg, "<title>%s</title><rect width='100%%' height='100%%' fill='#fff'/>", escape(title));
        text(svg, LEFT, 28, "font-size='17' font-weight='bold'", INK, title);
        text(svg, LEFT, 48, "", FAINT_INK, (metric.lowerIsBetter() ? "Lower" : "Higher") + " is better");
        drawGrid(svg, across, up);
        List<String> order = lines.keySet().stream()
                .sorted(Comparator.comparingInt(contenders::indexOf))
                .toList();
        // The first contender is drawn last, on top.
        for (String contender : order.reversed()) {
            String colour = COLOURS.get(Math.floorMod(contenders.indexOf(contender), COLOURS.size()));
            drawLine(svg, contender, colour, across, up, TOP + 8 + 22 * order.indexOf(contender));
        }
        return svg.append("</svg>\n").toString();
    }

    private static void drawGrid(StringBuilder svg, Axis across, Axis up) {
        for (Axis.Tick tick : up.ticks()) {
            double y = y(up, tick.value());
            add(svg, "<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, y, RIGHT);
            text(svg, LEFT - 8, y + 4, "text-anchor='end'", FAINT_INK, tick.label());
        }
        for (Axis.Tick tick : across.ticks()) {
            double x = x(across, tick.value());
            add(svg, "<path d='M%.1f %dV%d' stroke='#eee'/>", x, TOP, BOTTOM + 4);
            text(svg, x, BOTTOM + 20, "text-anchor='middle'", FAINT_INK, tick.label());
        }
        text(svg, (LEFT + RIGHT) / 2.0, BOTTOM + 44, "text-anchor='middle'", INK, across.title());
        text(svg, -(TOP + BOTTOM) / 2.0, 20, "text-anchor='middle' transform='rotate(-90)'", INK, up.title());
    }

    private void drawLine(StringBuilder svg, String contender, String colour, Axis across, Axis up, int legendY) {
        List<Point> points = lines.getOrDefault(contender, List.of()).stream()
                .map(point -> new Point(x(across, point.x()), y(up, point.y())))
                .toList();
        String path = points.stream()
                .map(point -> String.format(Locale.ROOT, "%.1f %.1f", point.x(), point.y()))
                .collect(Collectors.joining("L"));
        add(
                svg,
                "<path d='M%sM%d %dh22' fill='none' stroke='%s' stroke-width='%s' stroke-linejoin='round'/>",
                path,
                RIGHT + 18,
                legendY,
                colour,
                contender.equals(Results.WEFT) ? "3" : "1.75");
        points.forEach(
                point -> add(svg, "<circle cx='%.1f' cy='%.1f' r='2.75' fill='%s'/>", point.x(), point.y(), colour));
        text(svg, RIGHT + 46, legendY + 4, "font-size='13'", INK, contender);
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

    private static void text(StringBuilder svg, double x, double y, String attributes, String colour, String text) {
        add(svg, "<text x='%.1f' y='%.1f' fill='%s' %s>%s</text>", x, y, colour, attributes, escape(text));
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not among our dependencies
    private static void add(StringBuilder svg, String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }
}
