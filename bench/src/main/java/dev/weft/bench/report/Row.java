package dev.weft.bench.report;

import dev.weft.bench.model.Case;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Summary;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * One contender in one case.
 *
 * @param weft Weft's figures, if this is a rival and Weft has any
 */
record Row(String suite, Case of, Summary summary, Optional<Summary> weft) {
    /** How a target fared. A virtual machine's runs can fall into two camps, so medians and bests must agree. */
    enum Verdict {
        MET,
        UNCLEAR,
        MISSED
    }

    static final String TABLE_HEADING =
            tableLine("case", "figure", "contender", "median", "best", "spread", "weft/median", "weft/best", "targets");
    static final String CSV_HEADING = "suite,transport,test,bytes,figure,unit,contender,median,best,"
            + "spread_percent,weft_ratio_of_medians,weft_ratio_of_bests,targets,runs";

    static List<Row> of(Results.Entry entry) {
        Optional<Summary> weft = entry.summaryOf(Results.WEFT);
        return entry.summaries().stream()
                .map(each -> new Row(entry.suite(), entry.of(), each, weft.filter(own -> !own.equals(each))))
                .toList();
    }

    long countTargets(Verdict verdict) {
        return verdicts().values().stream().filter(verdict::equals).count();
    }

    String toTableLine(boolean firstOfCase) {
        return tableLine(
                firstOfCase ? of.workload().id() : "",
                firstOfCase ? of.metric().name() + ", " + of.metric().unit() : "",
                summary.contender(),
                Axis.label(summary.median()),
                Axis.label(summary.best()),
                summary.figures().size() > 1 ? String.format(Locale.ROOT, "%.0f%%", summary.spreadPercent()) : "",
                ratio(Summary::median, "x"),
                ratio(Summary::best, "x"),
                verdicts(", "));
    }

    String toCsvLine() {
        return String.join(
                ",",
                suite,
                of.workload().transport().label(),
                of.workload().test(),
                String.valueOf(of.workload().size()),
                of.metric().name(),
                of.metric().unit(),
                summary.contender(),
                plain(summary.median()),
                plain(summary.best()),
                String.format(Locale.ROOT, "%.1f", summary.spreadPercent()),
                ratio(Summary::median, ""),
                ratio(Summary::best, ""),
                verdicts(" "),
                summary.figures().stream().map(Row::plain).collect(Collectors.joining(" ")));
    }

    private Map<String, Verdict> verdicts() {
        Map<String, Verdict> verdicts = new LinkedHashMap<>();
        if (summary.contender().equals(Results.WEFT)) {
            of.limit()
                    .ifPresent(limit -> verdicts.put(
                            "under " + plain(limit), judge(figure -> figure.applyAsDouble(summary) < limit)));
        }
        for (Case.Target target : of.targets()) {
            if (weft.isPresent() && target.rival().equals(summary.contender())) {
                verdicts.put(
                        plain(Math.round(100 * target.ratio()) / 100.0) + "x",
                        judge(figure -> speedRatio(figure) >= target.ratio()));
            }
        }
        return verdicts;
    }

    private static Verdict judge(Predicate<ToDoubleFunction<Summary>> isMetBy) {
        boolean byMedians = isMetBy.test(Summary::median);
        if (byMedians != isMetBy.test(Summary::best)) {
            return Verdict.UNCLEAR;
        }
        return byMedians ? Verdict.MET : Verdict.MISSED;
    }

    private double speedRatio(ToDoubleFunction<Summary> figure) {
        return of.metric().speedRatio(figure.applyAsDouble(weft.orElseThrow()), figure.applyAsDouble(summary));
    }

    private String verdicts(String separator) {
        return verdicts().entrySet().stream()
                .map(each -> each.getKey() + " " + each.getValue().name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(separator));
    }

    private String ratio(ToDoubleFunction<Summary> figure, String suffix) {
        // A difference in memory can come out at nothing or less, and then has no ratio.
        boolean comparable = weft.isPresent() && weft.get().best() > 0 && summary.best() > 0;
        return comparable ? String.format(Locale.ROOT, "%.2f%s", speedRatio(figure), suffix) : "";
    }

    private static String plain(double figure) {
        return Axis.label(figure).replace(",", "");
    }

    private static String tableLine(Object... cells) {
        return "%-24s %-21s %-11s %9s %9s %7s %12s %10s  %s".formatted(cells).stripTrailing();
    }
}
