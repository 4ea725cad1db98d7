package dev.weft.uct;

import dev.weft.uct.binding.Interface;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * Runs the test classes, or {@code CLASS#METHOD} tests, that its arguments name. A process can load only one release of
 * libuct, and configures it from its environment, so every test that needs the library runs in a JVM that starts here.
 */
public final class Suites {
    private Suites() {}

    /** Returns what every driver must pass. */
    static List<String> conformance() {
        return named("""
                .LaneSuite .TeardownSuite .DeathSuite DriverFaultSuite DriverRegionSuite DriverSharedWordSuite
                ActiveMessageTest AtomicTest BudgetTest CancelTest CloseTest CompletionTest DeliveryProofTest
                EndpointMatchingTest FlushTest LaneChoiceTest ListenerTest MisuseTest PeerFailureTest PendingQueueTest
                RemoteEventTest SleepTest StreamTest TagMatchingTest TagTransferTest""");
    }

    /** Completes names: those that start with a dot are in this package, and the others in that of the contracts. */
    static List<String> named(String names) {
        return Stream.of(names.split("\\s+"))
                .map(name -> (name.startsWith(".") ? "dev.weft.uct" : "dev.weft.conformance.") + name)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    public static void main(String[] classes) {
        boolean passed = true;
        for (String name : classes) {
            passed &= run(name);
        }
        int leaked = Interface.openCount();
        System.out.println("leaked: " + leaked);
        System.exit(passed && leaked == 0 ? 0 : 1);
    }

    private static boolean run(String name) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(
                                        name.contains("#")
                                                ? DiscoverySelectors.selectMethod(name)
                                                : DiscoverySelectors.selectClass(name))
                                .configurationParameter("junit.jupiter.execution.timeout.default", "300s")
                                .build(),
                        listener,
                        new ResultPrinter());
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
    private static final class ResultPrinter implements TestExecutionListener {
        private long start;

        @Override
        public void executionStarted(TestIdentifier test) {
            start = System.nanoTime();
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (test.isTest()) {
                long millis = (System.nanoTime() - start) / 1_000_000;
                System.out.println(result.getStatus() + " " + millis + " ms " + test.getLegacyReportingName() + " "
                        + test.getDisplayName()
                        + result.getThrowable().map(failure -> " " + failure).orElse(""));
            }
        }
    }
}
