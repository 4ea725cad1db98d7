package dev.weft.bench.report;

import dev.weft.bench.contender.Transport;
import dev.weft.bench.measure.Case;
import dev.weft.bench.measure.Estimate;
import dev.weft.bench.measure.Metric;
import dev.weft.bench.measure.Result;
import java.util.List;
import java.util.Locale;

/** The README's chart: a bar from 1x to Weft's ratio over UCX for each tagged case, on white so that any theme suits it. */
final class Chart {
    private static final String TITLE = "Weft's speed over native UCX 1.22, tagged messages";
    private static final int WIDTH = 800;
    private static final int TOP = 72;
    private static final int ROW = 28;
    private static final int MARGIN = 24;
    private static final int LEFT = 190;
    private static final int RIGHT = 530;
    private static final int WEFT_COLUMN = 640;
    private static final int UCX_COLUMN = 705;
    private static final double LOWEST_RATIO = 0.7;
    private static final double HIGHEST_RATIO = 40;
    private static final List<Integer> GRID = List.of(1, 2, 5, 10, 20);
    private static final String INK = "#222";
    private static final String FAINT_INK = "#666";

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    static String of(List<Result> results) {
        return new Chart()
                .draw(results.stream()
                        .filter(each -> List.of("tag_lat", "tag_bw")
                                .contains(each.measured().workload().operation()))
                        .toList());
    }

    private String draw(List<Result> bars) {
        List<Transport> transports = bars.stream()
                .map(bar -> bar.measured().workload().transport())
                .distinct()
                .toList();
        int bottom = TOP + ROW * (bars.size() + transports.size());
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'"
                        + " font-family='Helvetica, Arial, sans-serif' font-size='13' role='img'>",
                WIDTH, bottom + 36);
        add("<title>%s</title>", TITLE);
        add("<rect x='.5' y='.5' width='%d' height='%d' rx='8' fill='#fff' stroke='#d0d7de'/>", WIDTH - 1, bottom + 35);
        text(MARGIN, 32, "font-size='18' font-weight='bold'", INK, TITLE);
        text(MARGIN, 53, "", FAINT_INK, "Fresh, checked data. Logarithmic scale, with 95% confidence intervals.");
        for (int ratio : GRID) {
            add("<path d='M%.1f %dV%d' stroke='%s'/>", x(ratio), TOP + ROW / 2, bottom + 4, ratio == 1 ? INK : "#ddd");
            text(x(ratio), bottom + 20, "text-anchor='middle'", FAINT_INK, ratio + "×");
        }
        text(WEFT_COLUMN, TOP + 19, "text-anchor='end' font-weight='bold'", INK, "Weft");
        text(UCX_COLUMN, TOP + 19, "text-anchor='end' font-weight='bold'", INK, "UCX");
        int y = TOP;
        for (Transport transport : transports) {
            text(MARGIN, y + 19, "font-size='14' font-weight='bold'", INK, transport.title());
            y += ROW;
            for (Result bar : bars) {
                if (bar.measured().workload().transport() == transport) {
                    drawBar(bar.measured(), bar.overall().orElseThrow(), y);
                    y += ROW;
                }
            }
        }
        return svg + "</svg>\n";
    }

    private void drawBar(Case measured, Result.Figures figures, int y) {
        Estimate ratio = figures.ratio();
        Metric metric = measured.metric();
        String colour = ratio.value() >= 1 ? "#0072B2" : "#D55E00";
        double from = x(Math.min(1, ratio.value()));
        double to = x(Math.max(1, ratio.value()));
        int line = y + 18;
        text(MARGIN + 12, line, "font-size='14'", INK, measured.workload().sizeText() + " " + metric.title());
        add("<rect x='%.1f' y='%d' width='%.1f' height='18' fill='%s'/>", from, y + 4, to - from, colour);
        add("<path d='M%.1f %dH%.1f' stroke='%s' stroke-width='2'/>", x(ratio.low()), y + 13, x(ratio.high()), INK);
        String label = Metric.round(ratio.value(), 2) + "×";
        text(x(Math.max(1, ratio.high())) + 6, line, "font-size='14' font-weight='bold'", colour, label);
        text(WEFT_COLUMN, line, "text-anchor='end'", INK, measured.format(figures.subjectNanos()));
        text(UCX_COLUMN, line, "text-anchor='end'", INK, measured.format(figures.baselineNanos()));
        text(UCX_COLUMN + 12, line, "", FAINT_INK, metric.unit());
    }

    private static double x(double ratio) {
        double place = Math.log(ratio / LOWEST_RATIO) / Math.log(HIGHEST_RATIO / LOWEST_RATIO);
        return LEFT + (RIGHT - LEFT) * Math.clamp(place, 0.0, 1.0);
    }

    private void text(double x, int y, String attributes, String colour, String words) {
        add("<text x='%.1f' y='%d' fill='%s' %s>%s</text>", x, y, colour, attributes, words);
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not among our dependencies
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
