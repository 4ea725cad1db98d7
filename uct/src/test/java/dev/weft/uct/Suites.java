package dev.weft.uct;

import dev.weft.uct.binding.Blocks;
import dev.weft.uct.binding.Interface;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * Runs the test classes that its arguments name. A process can load only one release of libuct, and sets it up from its
 * environment, so whatever needs the library runs in a JVM that starts here.
 */
public final class Suites {
    private Suites() {}

    public static void main(String[] classes) {
        boolean passed = true;
        for (String name : classes) {
            passed &= run(name);
        }
        int leaked = Interface.openCount() + Blocks.count();
        System.out.println("leaked: " + leaked);
        System.exit(passed && leaked == 0 ? 0 : 1);
    }

    private static boolean run(String name) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectClass(name))
                                .filters(TagFilter.excludeTags("extended"))
                                .configurationParameter("junit.jupiter.execution.timeout.default", "120s")
                                .build(),
                        listener,
                        new Diary());
        TestExecutionSummary summary = listener.getSummary();
        summary.printFailuresTo(new PrintWriter(System.out, true, StandardCharsets.UTF_8), 14);
        System.out.printf(
                "%s: %d passed, %d failed, in %d ms%n",
                name,
                summary.getTestsSucceededCount(),
                summary.getTotalFailureCount(),
                summary.getTimeFinished() - summary.getTimeStarted());
        return summary.getTestsSucceededCount() > 0 && summary.getTotalFailureCount() == 0;
    }

    /** Prints each result at once, so that a run that crashes or times out shows how far it came. */
    private static final class Diary implements TestExecutionListener {
        private long start;

        @Override
        public void executionStarted(TestIdentifier test) {
            start = System.nanoTime();
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (test.isTest()) {
                long millis = (System.nanoTime() - start) / 1_000_000;
                System.out.println(result.getStatus() + " " + millis + " ms " + test.getLegacyReportingName());
            }
        }
    }
}
