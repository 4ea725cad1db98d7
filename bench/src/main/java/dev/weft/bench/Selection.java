package dev.weft.bench;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Results;
import dev.weft.bench.suite.Suite;
import dev.weft.bench.turns.Comparison;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that choose what runs. */
final class Selection {
    @Parameters(paramLabel = "SUITE", description = "The suites to run (all but fairness, which runs by itself).")
    List<String> suiteNames = new ArrayList<>();

    @Option(
            names = "--case",
            paramLabel = "ID",
            split = ",",
            description = "Only these cases, such as shm/tag_lat/8 or 'tcp/*'.")
    List<String> casePatterns = new ArrayList<>();

    @Option(names = "--with", paramLabel = "RIVAL", split = ",", description = "Only these rivals, such as ucx.")
    List<String> rivalNames = new ArrayList<>();

    @Option(names = "--quick", description = "Fewer cases and runs, in under 5 minutes.")
    boolean quick;

    @Option(names = "--runs", paramLabel = "COUNT", description = "Runs of each contender in each case.")
    @Nullable
    Integer runs;

    @Option(names = "--seconds", paramLabel = "TIME", description = "About how long a run measures.")
    @Nullable
    Double seconds;

    /** Plans the run. Throws {@link IllegalArgumentException} if a name or a value is wrong. */
    List<Heat> plan(List<Suite> suites, List<Contender> contenders) {
        requireKnown("suite", suiteNames, suites, Suite::name);
        requireKnown("rival", rivalNames, contenders, Contender::name);
        List<Heat> heats = new ArrayList<>();
        Set<String> planned = new HashSet<>();
        List<String> unmatched = new ArrayList<>(casePatterns);
        for (Suite suite : suites.stream().filter(this::includes).toList()) {
            for (List<Case> group : suite.groups(quick && casePatterns.isEmpty())) {
                unmatched.removeIf(pattern -> group.stream().anyMatch(each -> chooses(pattern, group, each)));
                // A case that is asked for by name alone runs once, in the first suite that has it.
                List<Case> cases = group.stream()
                        .filter(each -> casePatterns.isEmpty()
                                || (casePatterns.stream().anyMatch(pattern -> chooses(pattern, group, each))
                                        && !(suiteNames.isEmpty()
                                                && planned.contains(
                                                        each.workload().id()))))
                        .toList();
                if (!cases.isEmpty()) {
                    heats.add(new Heat(suite, cases, entrants(suite, cases, contenders), effort(suite.effort(quick))));
                    cases.forEach(each -> planned.add(each.workload().id()));
                }
            }
        }
        if (!unmatched.isEmpty()) {
            throw noCaseMatches(unmatched.getFirst());
        }
        return heats;
    }

    /** Applies the options to a comparison by turns. Throws {@link IllegalArgumentException} if one is wrong. */
    Comparison narrow(Comparison whole) {
        if (quick || !rivalNames.isEmpty()) {
            throw new IllegalArgumentException("--quick and --with do not apply to a comparison by turns");
        }
        for (String pattern : casePatterns) {
            if (whole.groups().stream().flatMap(List::stream).noneMatch(each -> matches(pattern, each))) {
                throw noCaseMatches(pattern);
            }
        }
        List<List<Case>> groups = whole.groups().stream()
                .map(group -> group.stream()
                        .filter(each -> casePatterns.isEmpty()
                                || casePatterns.stream().anyMatch(pattern -> matches(pattern, each)))
                        .toList())
                .filter(group -> !group.isEmpty())
                .toList();
        return new Comparison(whole.subject(), whole.baseline(), whole.target(), groups, effort(whole.effort()));
    }

    private boolean includes(Suite suite) {
        return suiteNames.isEmpty()
                ? !quick || suite.isInQuickRun() || !casePatterns.isEmpty()
                : suiteNames.contains(suite.name());
    }

    private List<Contender> entrants(Suite suite, List<Case> cases, List<Contender> contenders) {
        return contenders.stream()
                .filter(each -> rivalNames.isEmpty()
                        || rivalNames.contains(each.name())
                        || each.name().equals(Results.WEFT))
                .filter(each ->
                        suite.admits(each) && cases.stream().map(Case::workload).anyMatch(each::runs))
                .toList();
    }

    private Suite.Effort effort(Suite.Effort usual) {
        if ((runs != null && runs < 1) || (seconds != null && !(seconds > 0))) {
            throw new IllegalArgumentException("--runs and --seconds must be above 0");
        }
        return new Suite.Effort(runs == null ? usual.runs() : runs, seconds == null ? usual.seconds() : seconds);
    }

    /** The name that {@code --list} gives a group stands for all of its cases. */
    private static boolean chooses(String pattern, List<Case> group, Case each) {
        return pattern.equalsIgnoreCase(Heat.nameOf(group)) || matches(pattern, each);
    }

    private static IllegalArgumentException noCaseMatches(String pattern) {
        return new IllegalArgumentException("no case matches '" + pattern + "'; --list shows them all");
    }

    private static boolean matches(String pattern, Case each) {
        return each.workload().id().matches("(?i)" + Pattern.quote(pattern).replace("*", "\\E.*\\Q"));
    }

    private static <T> void requireKnown(String kind, List<String> names, List<T> all, Function<T, String> nameOf) {
        List<String> known = all.stream().map(nameOf).distinct().toList();
        for (String name : names) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException(
                        "there is no " + kind + " '" + name + "'; choose from " + String.join(", ", known));
            }
        }
    }
}
