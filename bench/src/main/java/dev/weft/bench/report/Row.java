package dev.weft.bench.report;

import dev.weft.bench.model.Case;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Summary;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * One contender in one case.
 *
 * @param weft Weft's figures, if this is a rival and Weft has any
 */
public record Row(String suite, Case of, Summary summary, Optional<Summary> weft) {
    /** How a target fared. A virtual machine's runs can fall into two camps, so medians and bests must agree. */
    public enum Verdict {
        MET,
        UNCLEAR,
        MISSED
    }

    public static final String TABLE_HEADING =
            tableLine("case", "figure", "contender", "median", "best", "spread", "weft/median", "weft/best", "targets");
    public static final String CSV_HEADING = "suite,transport,test,bytes,figure,unit,contender,median,best,"
            + "spread_percent,weft_ratio_of_medians,weft_ratio_of_bests,targets,runs";

    public static List<Row> of(String suite, Case of, Results results) {
        List<Summary> summaries = results.summaries(of.workload(), of.metric());
        Optional<Summary> weft = summaries.stream()
                .filter(each -> each.contender().equals(Results.WEFT))
                .findFirst();
        return summaries.stream()
                .map(each -> new Row(suite, of, each, weft.filter(own -> !own.equals(each))))
                .toList();
    }

    public long countTargets(Verdict verdict) {
        return targets().stream().filter(target -> judge(target) == verdict).count();
    }

    public String toTableLine(boolean firstOfCase) {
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

    public String toCsvLine() {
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

    private List<Case.Target> targets() {
        return of.targets().stream()
                .filter(target -> weft.isPresent() && target.rival().equals(summary.contender()))
                .toList();
    }

    private Verdict judge(Case.Target target) {
        boolean byMedians = speedRatio(Summary::median) >= target.ratio();
        boolean byBests = speedRatio(Summary::best) >= target.ratio();
        if (byMedians != byBests) {
            return Verdict.UNCLEAR;
        }
        return byMedians ? Verdict.MET : Verdict.MISSED;
    }

    private double speedRatio(ToDoubleFunction<Summary> figure) {
        return of.metric().speedRatio(figure.applyAsDouble(weft.orElseThrow()), figure.applyAsDouble(summary));
    }

    private String verdicts(String separator) {
        return targets().stream()
                .map(target ->
                        Axis.label(target.ratio()) + "x " + judge(target).name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(separator));
    }

    private String ratio(ToDoubleFunction<Summary> figure, String suffix) {
        return weft.isPresent() ? String.format(Locale.ROOT, "%.2f%s", speedRatio(figure), suffix) : "";
    }

    private static String plain(double figure) {
        return Axis.label(figure).replace(",", "");
    }

    private static String tableLine(Object... cells) {
        return "%-20s %-21s %-10s %9s %9s %7s %12s %10s  %s".formatted(cells).stripTrailing();
    }
}
