package dev.weft.cli.top;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;

/** Lays the JVMs out for a width. Whatever is stalled comes first, and a narrow screen has fewer columns. */
final class Screen {
    private static final int NARROWEST_NAME = 28;
    private static final AttributedStyle ALARM = AttributedStyle.BOLD.foreground(AttributedStyle.RED);

    /** A worker or an endpoint. */
    private record Row(String name, String lanes, Map<String, Long> counts, String note, boolean stalled) {
        long count(String key) {
            return counts.getOrDefault(key, 0L);
        }
    }

    private record Column(String title, int width, Function<Row, String> text) {}

    /** The later ones are left out first. */
    private static final List<Column> COLUMNS = List.of(
            new Column(
                    "WAIT",
                    6,
                    row -> seconds(
                            row.count(row.counts.containsKey("asleep") ? "sinceProgressMillis" : "oldestWaitMillis"))),
            new Column("OUT B/s", 7, row -> scaled(row.count("bytesSentPerSecond"))),
            new Column("IN B/s", 7, row -> scaled(row.count("bytesReceivedPerSecond"))),
            new Column("PENDING", 7, row -> scaled(row.count("pendingBytes"))),
            new Column("HELD", 6, row -> scaled(row.count("heldBytes"))),
            new Column("LANES", 10, Row::lanes),
            new Column("OUT msg/s", 9, row -> scaled(row.count("messagesSentPerSecond"))),
            new Column("IN msg/s", 9, row -> scaled(row.count("messagesReceivedPerSecond"))),
            new Column("OPS", 5, row -> scaled(row.count("pendingOperations"))));

    private final int width;
    private final List<Column> columns = new ArrayList<>();
    private final int nameWidth;
    private final List<AttributedString> lines = new ArrayList<>();

    private Screen(int width) {
        this.width = width;
        int left = width;
        for (Column column : COLUMNS) {
            if (left - column.width - 1 < NARROWEST_NAME) {
                break;
            }
            columns.add(column);
            left -= column.width + 1;
        }
        nameWidth = Math.min(left, 2 * NARROWEST_NAME);
    }

    static List<AttributedString> draw(List<JvmView> jvms, int width) {
        Screen screen = new Screen(Math.max(width, NARROWEST_NAME / 2));
        screen.add(jvms);
        return screen.lines;
    }

    private void add(List<JvmView> jvms) {
        if (jvms.isEmpty()) {
            addWrapped("", "No JVM of this user has a Weft worker open.", AttributedStyle.DEFAULT);
            return;
        }
        lines.add(line("WORKER OR PEER", Column::title, AttributedStyle.INVERSE));
        for (boolean stalled : List.of(true, false)) {
            for (JvmView jvm : jvms) {
                List<JvmView.Worker> workers = jvm.workers().stream()
                        .filter(worker -> hasStall(worker) == stalled
                                || !endpointsOf(worker, stalled).isEmpty())
                        .toList();
                String problem = stalled ? jvm.problem() : "";
                if (!workers.isEmpty() || !problem.isEmpty()) {
                    lines.add(cut(text("JVM " + jvm.pid() + " " + jvm.command(), AttributedStyle.BOLD), width));
                    addWrapped("  ", problem, ALARM);
                    workers.forEach(worker -> add(worker, stalled));
                }
            }
        }
    }

    private static List<JvmView.Endpoint> endpointsOf(JvmView.Worker worker, boolean stalled) {
        return worker.endpoints().stream()
                .filter(endpoint -> endpoint.stall().isEmpty() != stalled)
                .toList();
    }

    private static boolean hasStall(JvmView.Worker worker) {
        return !worker.stall().isEmpty() || !endpointsOf(worker, true).isEmpty();
    }

    /** Adds a worker with its endpoints that are stalled, or with the others. */
    private void add(JvmView.Worker worker, boolean stalled) {
        String stall = stalled ? worker.stall() : "";
        add(
                " ",
                new Row(
                        worker.thread() + " [" + worker.name() + "]",
                        "",
                        worker.statistics(),
                        stall,
                        !stall.isEmpty()));
        endpointsOf(worker, stalled).stream()
                .map(Screen::rowOf)
                .sorted(Comparator.comparingLong(
                        row -> -row.count("bytesSentPerSecond") - row.count("bytesReceivedPerSecond")))
                .forEach(row -> add("   ", row));
    }

    private static Row rowOf(JvmView.Endpoint endpoint) {
        List<String> lanes = endpoint.lanes();
        boolean stalled = !endpoint.stall().isEmpty();
        boolean waitsLong = endpoint.statistics().getOrDefault("oldestWaitMillis", 0L) > 0;
        return new Row(
                endpoint.peer(),
                !endpoint.state().equals("connected")
                        ? endpoint.state()
                        : lanes.isEmpty()
                                ? "none"
                                : lanes.getFirst() + (lanes.size() > 1 ? "+" + (lanes.size() - 1) : ""),
                endpoint.statistics(),
                stalled ? endpoint.stall() : waitsLong ? endpoint.oldestOperation() : "",
                stalled);
    }

    private void add(String indent, Row row) {
        AttributedStyle style = row.stalled ? ALARM : AttributedStyle.DEFAULT;
        lines.add(line(indent + row.name, column -> column.text.apply(row), style));
        addWrapped(indent + "  ", (row.stalled ? "STALLED: " : "") + row.note, style);
    }

    private AttributedString line(String name, Function<Column, String> cell, AttributedStyle style) {
        AttributedString shown = cut(text(name, style), nameWidth);
        StringBuilder line = new StringBuilder(shown).repeat(' ', nameWidth - shown.columnLength());
        for (Column column : columns) {
            AttributedString value = cut(text(cell.apply(column), style), column.width);
            line.repeat(' ', 1 + column.width - value.columnLength()).append(value);
        }
        return new AttributedString(line, style);
    }

    private void addWrapped(String indent, String sentence, AttributedStyle style) {
        StringBuilder line = new StringBuilder();
        for (String word : sentence.split(" ", -1)) {
            if (!line.isEmpty() && indent.length() + line.length() + 1 + word.length() > width) {
                lines.add(cut(text(indent + line, style), width));
                line.setLength(0);
            }
            line.append(line.isEmpty() ? "" : " ").append(word);
        }
        if (!line.isEmpty()) {
            lines.add(cut(text(indent + line, style), width));
        }
    }

    /** Another process has chosen the text, so it must not reach the terminal as commands. */
    private static AttributedString text(String foreign, AttributedStyle style) {
        return new AttributedString(foreign.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?"), style);
    }

    private static AttributedString cut(AttributedString text, int columns) {
        return text.columnLength() <= columns ? text : text.columnSubSequence(0, columns);
    }

    private static String seconds(long millis) {
        return millis == 0 ? "-" : String.format(Locale.ROOT, millis < 100_000 ? "%.1fs" : "%.0fs", millis / 1000.0);
    }

    private static String scaled(long count) {
        int power = count < 1000 ? 0 : (int) Math.log10((double) count) / 3;
        return power == 0
                ? Long.toString(count)
                : String.format(
                        Locale.ROOT,
                        "%.3g%s",
                        Math.min(999, (double) count / Math.pow(1000, power)),
                        "kMGTPE".charAt(power - 1));
    }
}
