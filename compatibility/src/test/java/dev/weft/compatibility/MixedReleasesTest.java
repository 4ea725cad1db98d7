package dev.weft.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * Runs release 1's own conformance suite, which states what its programs may rely on, with one end on release 1 and the
 * other on the current code, in both roles. {@code -Dweft.cases=REGEX} picks cases by {@code Class.method}.
 */
@Tag("extended")
class MixedReleasesTest {
    private static final Pattern CHOSEN = Pattern.compile(System.getProperty("weft.cases", ""));

    private final TwoReleasesLoader loader = new TwoReleasesLoader(Path.of(System.getProperty("weft.release.folder")));

    @TestFactory
    List<DynamicTest> releaseOnesCasesPass() throws IOException, ClassNotFoundException {
        List<LeftOut> leftOut = LeftOut.read();
        List<DynamicTest> tests = new ArrayList<>();
        for (MethodSource method : cases()) {
            String name = method.getJavaClass().getSimpleName() + "." + method.getMethodName();
            for (Role role : Role.values()) {
                boolean runs = leftOut.stream()
                        .noneMatch(
                                line -> line.names(method) && line.currentEnds().contains(role));
                if (runs && CHOSEN.matcher(name).find()) {
                    String title = name + " with the current " + role.label();
                    tests.add(dynamicTest(title, () -> run(title, method, role)));
                }
            }
        }
        assertThat(tests).as("the cases that match '%s'", CHOSEN).isNotEmpty();
        return tests;
    }

    @Test
    void whatIsLeftOutExists() throws IOException, ClassNotFoundException {
        List<MethodSource> cases = cases();
        assertThat(LeftOut.read()).allMatch(line -> cases.stream().anyMatch(line::names));
    }

    private List<MethodSource> cases() throws IOException, ClassNotFoundException {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        try (Stream<Path> files = Files.list(loader.suiteFolder())) {
            for (Path file : files.sorted().toList()) {
                String name = file.getFileName().toString().replace(".class", "");
                if (name.endsWith("Test")) {
                    Class<?> type = loader.loadClass(TwoReleasesLoader.SUITE + "." + name);
                    request.selectors(DiscoverySelectors.selectClass(type));
                }
            }
        }
        TestPlan plan = LauncherFactory.create().discover(request.build());
        return plan.getRoots().stream()
                .flatMap(root -> plan.getDescendants(root).stream())
                .flatMap(test -> test.getSource().stream())
                .filter(MethodSource.class::isInstance)
                .map(MethodSource.class::cast)
                .toList();
    }

    private void run(String title, MethodSource method, Role currentEnd) {
        TestExecutionSummary summary = execute(LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectMethod(method.getJavaClass(), method.getJavaMethod()))
                .configurationParameter("junit.jupiter.extensions.autodetection.enabled", "true")
                .configurationParameter("junit.jupiter.execution.timeout.default", "120s")
                .configurationParameter(MixedEnds.CURRENT_END, currentEnd.name())
                .build());
        List<TestExecutionSummary.Failure> failures = summary.getFailures();
        if (!failures.isEmpty()) {
            List<String> setups = failures.stream()
                    .map(failure -> failure.getTestIdentifier().getDisplayName())
                    .toList();
            Throwable first = failures.getFirst().getException();
            throw new AssertionError(title + " failed on " + setups + ": " + first, first);
        }
        assumeTrue(summary.getTestsSucceededCount() > 0, "it applies to neither the mailbox nor TCP");
    }

    /** JUnit finds {@link MixedEnds} through the thread's class loader. */
    private TestExecutionSummary execute(LauncherDiscoveryRequest request) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            LauncherFactory.create().execute(request, listener);
        } finally {
            thread.setContextClassLoader(before);
        }
        return listener.getSummary();
    }
}
