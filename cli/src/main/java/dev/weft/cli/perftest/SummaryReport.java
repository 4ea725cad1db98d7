package dev.weft.cli.perftest;

import dev.weft.Config;
import dev.weft.Context;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What {@code --pair} shows when no test is named: latency, rate and bandwidth on each transport of one host. */
final class SummaryReport implements Report {
    private static final double SECONDS_EACH = 0.5;
    private static final long LARGE = 1 << 20;
    private static final String ROW = "%-10s %16s %20s %20s%n";

    private final PrintWriter out;
    private final List<Result> row = new ArrayList<>();

    SummaryReport(PrintWriter out) {
        this.out = out;
    }

    static List<Case> cases(Parameters common) {
        List<Case> cases = new ArrayList<>();
        for (String transport : hasMailbox() ? List.of("mailbox", "tcp") : List.of("tcp")) {
            cases.add(timed(common, transport, TestKind.TAG_LAT, Long.BYTES));
            cases.add(timed(common, transport, TestKind.TAG_BW, Long.BYTES));
            cases.add(timed(common, transport, TestKind.TAG_BW, LARGE));
        }
        return cases;
    }

    /** The portable path has none. */
    private static boolean hasMailbox() {
        try (Context context = Context.open(Config.defaults().with("UCX_NET_DEVICES", "lo"))) {
            return context.devices().stream()
                    .anyMatch(device -> device.transport().equals("mailbox")
                            && device.problem().isEmpty());
        }
    }

    @Override
    public void begin() {
        out.printf(ROW, "transport", "8 B latency", "8 B message rate", "1 MiB bandwidth");
        out.flush();
    }

    @Override
    public void endCase(Case test, List<Result> results) {
        Result result = results.getFirst();
        row.add(result);
        if (result.length() != LARGE) {
            return;
        }
        out.printf(
                ROW,
                test.transport().orElseThrow(),
                String.format(Locale.ROOT, "%.3f us", row.get(0).percentileNanos() / 1000),
                String.format(
                        Locale.ROOT,
                        "%.2f million/s",
                        Result.perSecond(row.get(1).overallNanos()) / 1e6),
                String.format(Locale.ROOT, "%,.0f MiB/s", result.mebibytesPerSecond(result.overallNanos())));
        out.flush();
        row.clear();
    }

    private static Case timed(Parameters common, String transport, TestKind kind, long length) {
        Parameters parameters = common.copy();
        parameters.test = kind.label();
        parameters.sizes = List.of(length);
        parameters.seconds = SECONDS_EACH;
        parameters.warmUpIterations = Math.max(1, common.warmUpIterations);
        parameters.threads = 1;
        return new Case(List.of(transport + " " + kind.label() + " " + length), parameters, Optional.of(transport));
    }
}
