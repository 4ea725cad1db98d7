package dev.weft.interop;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs the test classes or methods that its arguments name, without Maven, which would take minutes to start in the guest. */
final class GuestMain implements TestExecutionListener {
    private static final int STACK_LINES = 12;

    private final PrintWriter output = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
    private long start;

    private GuestMain() {}

    public static void main(String[] classes) {
        LauncherDiscoveryRequestBuilder request =
                LauncherDiscoveryRequestBuilder.request().filters(EngineFilter.includeEngines("junit-jupiter"));
        for (String name : classes) {
            request.selectors(
                    name.contains("#") ? DiscoverySelectors.selectMethod(name) : DiscoverySelectors.selectClass(name));
        }
        GuestMain progress = new GuestMain();
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), progress, listener);
        TestExecutionSummary summary = listener.getSummary();
        summary.printFailuresTo(progress.output, STACK_LINES);
        progress.output.printf(
                "%d tests passed, %d failed%n", summary.getTestsSucceededCount(), summary.getTotalFailureCount());
        System.exit(summary.getTotalFailureCount() == 0 && summary.getTestsSucceededCount() > 0 ? 0 : 1);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        start = System.nanoTime();
    }

    /** Prints each result at once, so that a run that times out still shows how far it came. */
    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (test.isTest()) {
            output.printf(
                    "%s %6d ms %s %s%n",
                    result.getStatus(),
                    TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start),
                    test.getLegacyReportingName(),
                    result.getThrowable().map(Throwable::toString).orElse(""));
        }
    }
}
