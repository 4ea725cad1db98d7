package dev.weft.cli.perftest;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.cli.Failure;
import java.io.PrintWriter;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Optional;

/** Runs a list of cases at one end, each in a context of its own. */
final class CaseRunner {
    private final Config config;
    private final Role role;
    private final Control control;
    private final Report report;
    private final PrintWriter diagnostics;
    private List<String> lanes = List.of();

    CaseRunner(Config config, Role role, Control control, Report report, PrintWriter diagnostics) {
        this.config = config;
        this.role = role;
        this.control = control;
        this.report = report;
        this.diagnostics = diagnostics;
    }

    /** Throws unless at least one of the cases can be run. */
    static void checkPlan(List<Case> cases) {
        if (cases.stream().allMatch(test -> test.parameters().whyUnsupported().isPresent())) {
            Case first = cases.getFirst();
            String whyUnsupported = first.parameters().whyUnsupported().orElseThrow();
            throw new Failure(
                    first.names().isEmpty()
                            ? whyUnsupported
                            : "no line can be run; " + first.name() + ": " + whyUnsupported);
        }
    }

    /** Runs the cases, and skips those that cannot be run, as the other end does. */
    void run(List<Case> cases) {
        report.begin();
        for (Case test : cases) {
            Optional<String> whyUnsupported = test.parameters().whyUnsupported();
            if (whyUnsupported.isPresent()) {
                printDiagnostic("passed over " + test.name() + ": " + whyUnsupported.get());
            } else {
                run(test);
            }
        }
    }

    private void run(Case test) {
        Parameters parameters = test.parameters();
        Config own = test.transport().map(name -> config.with("UCX_TLS", name)).orElse(config);
        report.beginCase(test);
        try (Arena arena = parameters.threads == 1 ? Arena.ofConfined() : Arena.ofShared();
                Context context = Context.open(own)) {
            Session session = new Session(own, context, arena, parameters, role, control);
            List<String> chosen = session.connect();
            if (!chosen.equals(lanes)) {
                lanes = chosen;
                printDiagnostic("lanes: " + String.join(" ", lanes));
            }
            report.endCase(test, session.measure((thread, result) -> report.interim(test, thread, result)));
            session.laneShares().forEach(this::printDiagnostic);
            session.disconnect();
        } catch (OutOfMemoryError e) {
            throw new Failure("there is no memory for messages of " + parameters.length() + " bytes", e);
        }
    }

    private void printDiagnostic(String text) {
        diagnostics.println(text);
        diagnostics.flush();
    }
}
