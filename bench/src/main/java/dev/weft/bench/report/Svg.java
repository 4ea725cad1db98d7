package dev.weft.bench.report;

import java.util.List;
import java.util.Locale;

/** A drawing on a white card, so that it reads the same on a light page and a dark one. */
final class Svg {
    static final String INK = "#222";
    static final String FAINT_INK = "#666";
    static final int MARGIN = 24;

    /** Okabe and Ito's colours, which colour-blind readers can tell apart. */
    private static final List<String> COLOURS =
            List.of("#0072B2", "#D55E00", "#E69F00", "#009E73", "#CC79A7", "#777777", "#56B4E9", "#000000");

    private final StringBuilder text = new StringBuilder();

    Svg(int width, int height, String title, String subtitle) {
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'"
                        + " font-family='Helvetica, Arial, sans-serif' font-size='13' role='img'>",
                width, height);
        add("<title>%s</title>", escape(title));
        add("<rect x='.5' y='.5' width='%d' height='%d' rx='8' fill='#fff' stroke='#d0d7de'/>", width - 1, height - 1);
        text(MARGIN, 32, "font-size='18' font-weight='bold'", INK, title);
        text(MARGIN, 53, "", FAINT_INK, subtitle);
    }

    static String colour(List<String> contenders, String contender) {
        return COLOURS.get(Math.floorMod(contenders.indexOf(contender), COLOURS.size()));
    }

    void text(double x, double y, String attributes, String colour, String words) {
        add("<text x='%.1f' y='%.1f' fill='%s' %s>%s</text>", x, y, colour, attributes, escape(words));
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not among our dependencies
    void add(String format, Object... values) {
        text.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    String finish() {
        return text + "</svg>\n";
    }

    private static String escape(String words) {
        return words.replace("&", "&amp;").replace("<", "&lt;");
    }
}
