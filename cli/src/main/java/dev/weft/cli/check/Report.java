package dev.weft.cli.check;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Prints the report in plain ASCII. Rows appear as their trials end, and the notes and failures after them. */
final class Report {
    private static final String ROW = "%-10s %-12s %-12s %12s %16s  %s";
    private static final Pattern WRAPPED_LINE = Pattern.compile("\\S.{0,98}(?=\\s|$)|\\S+");

    private final PrintWriter out;
    private final List<String> notes = new ArrayList<>();
    private final List<Finding> failures = new ArrayList<>();
    private @Nullable Route running;
    private int rows;
    private boolean hasHost;

    private record Finding(String subject, String cause, List<String> warnings, String remedy) {}

    Report(PrintWriter out, String peer, long seed) {
        this.out = out;
        line("weft check with " + peer + ", seed " + seed);
    }

    /** Leaves only printable ASCII, so that a peer can neither steer the terminal nor forge a line. */
    static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        text.chars().forEach(unit -> {
            if (unit >= ' ' && unit <= '~') {
                escaped.append((char) unit);
            } else {
                escaped.append(String.format("\\u%04x", unit));
            }
        });
        return escaped.toString();
    }

    /** Joins the lines of a message of this end's, which would otherwise be escaped. */
    static String oneLine(Exception failure) {
        return String.valueOf(failure.getMessage()).replaceAll("\n *", "; ");
    }

    void host(String end, Host host) {
        hasHost = true;
        line("");
        line(end);
        host.facts().forEach(fact -> line("  " + fact));
        line("  Settings: "
                + (host.settings().isEmpty() ? "all at their defaults" : String.join(" ", host.settings())));
        if (host.ports().isEmpty()) {
            line("  No device is usable: " + host.problem());
        }
        for (Port port : host.ports()) {
            String state = port.isUsable() ? "usable" : "unusable: " + port.problem();
            line(String.format(
                    "  %-10s %-12s %s%s",
                    port.transport(), port.name(), state, port.facts().isEmpty() ? "" : "; " + port.facts()));
        }
    }

    boolean hasHost() {
        return hasHost;
    }

    void begin(Route route) {
        if (rows++ == 0) {
            line("");
            line(String.format(ROW, "Transport", "Here", "There", "Latency, us", "Bandwidth, MB/s", "Result"));
        }
        running = route;
    }

    void row(Trial.Result result) {
        Measurements.Figures figures = result.figures();
        StepException failure = result.failure();
        if (figures != null) {
            row(
                    result.route(),
                    decimal(figures.latency(), 2),
                    decimal(figures.bandwidth(), 1),
                    result.bypassedDevice() ? "FAILED: pin memory" : "passed");
        } else if (failure != null) {
            row(result.route(), "-", "-", result.foundNoPath() ? "no path" : "FAILED: " + failure.step);
        }
    }

    private void row(Route route, String latency, String bandwidth, String result) {
        line(String.format(ROW, route.transport(), route.here(), route.there(), latency, bandwidth, result));
        running = null;
    }

    private static String decimal(double value, int digits) {
        return String.format(Locale.ROOT, "%." + digits + "f", value);
    }

    void choice(Trial.Result result) {
        if (!result.lanes().isEmpty()) {
            note("The default settings choose: " + String.join(", ", result.lanes()));
            result.rejectedLanes().forEach((lane, reason) -> note("  not " + lane + ": " + reason));
        }
    }

    void note(String text) {
        notes.add(text);
    }

    /** Records the trial's failure if it has one, and otherwise its warnings. */
    void judge(Trial.Result result) {
        StepException failure = result.failure();
        if (failure != null) {
            failure(result, failure.step, String.valueOf(failure.getMessage()));
        } else if (result.bypassedDevice()) {
            failure(result, "pin memory", "workers did the remote accesses in place of the device");
        } else {
            result.warnings().forEach(warning -> note("Warning during " + result.route() + ", " + warning));
        }
    }

    private void failure(Trial.Result result, String step, String cause) {
        String transport = result.lanes().isEmpty()
                ? result.route().transport()
                : result.lanes().getFirst();
        String remedy = Remedies.forTrial(transport, step, cause + " " + result.warnings());
        failures.add(new Finding(result.route() + ", at " + step, cause, result.warnings(), remedy));
    }

    void failure(ControlException failure) {
        String subject = "the control connection" + (running == null ? "" : ", during " + running);
        if (running != null) {
            row(running, "-", "-", "FAILED: unfinished");
        }
        String cause = String.valueOf(failure.getMessage());
        failure(subject, cause, Remedies.forControl(cause));
    }

    void failure(String subject, String cause, String remedy) {
        failures.add(new Finding(subject, cause, List.of(), remedy));
    }

    boolean hasPassed() {
        return failures.isEmpty();
    }

    void finish() {
        if (!notes.isEmpty()) {
            line("");
            notes.forEach(this::line);
        }
        for (Finding failure : failures) {
            line("");
            line("FAILED: " + failure.subject());
            // The cause stays on one line, so that a search for it finds it.
            line("  Cause:  " + failure.cause());
            failure.warnings().forEach(warning -> line("  Logged: " + warning));
            List<String> remedy = WRAPPED_LINE
                    .matcher(failure.remedy())
                    .results()
                    .map(MatchResult::group)
                    .toList();
            for (int index = 0; index < remedy.size(); index++) {
                line((index == 0 ? "  Remedy: " : "          ") + remedy.get(index));
            }
        }
        line("");
        line(
                hasPassed()
                        ? "All checks passed."
                        : failures.size() + (failures.size() == 1 ? " failure." : " failures."));
    }

    private void line(String text) {
        out.println(escape(text));
        out.flush();
    }
}
