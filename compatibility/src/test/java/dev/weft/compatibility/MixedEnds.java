package dev.weft.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Completion;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Runs each case of release 1's suite with one end on each release, and checks that it did. A case's contexts alternate
 * between the releases: the first is the sender's, the second the receiver's, and a third is another peer of the
 * receiver.
 */
public final class MixedEnds implements BeforeEachCallback, BeforeTestExecutionCallback {
    /** The configuration parameter that names the {@link Role} which is on the current code. */
    static final String CURRENT_END = "weft.currentEnd";

    private static boolean nextIsCurrent;

    /** Stands in for {@link Context#open(Config)} in the rig. */
    public static Context open(Config config) throws Throwable {
        boolean isCurrent = nextIsCurrent;
        nextIsCurrent = !isCurrent;
        return isCurrent ? Context.open(config) : openReleaseOne(config);
    }

    /**
     * Stands in for {@link Completion#endpoint()} in the suite. Release 1 documents that a tagged receive may lack an
     * endpoint, and its suite expects that it always does.
     */
    public static Endpoint endpoint(Completion completion) {
        return completion.kind() == OperationKind.RECEIVE ? null : completion.endpoint();
    }

    static Context openReleaseOne(Config config) throws Throwable {
        MethodHandle open = MethodHandles.lookup()
                .findStatic(
                        Class.forName(TwoReleasesLoader.RELOCATED + ".engine.DefaultContext"),
                        "open",
                        MethodType.methodType(Context.class, Config.class));
        return (Context) open.invokeExact(config);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        nextIsCurrent = currentEnd(context) == Role.SENDER;
    }

    @Override
    public void beforeTestExecution(ExtensionContext context) throws ReflectiveOperationException {
        String release =
                Path.of(System.getProperty("weft.release.folder")).getFileName().toString();
        for (Role role : Role.values()) {
            Field worker = Class.forName(TwoReleasesLoader.SUITE + ".Rig").getDeclaredField(role.label());
            worker.setAccessible(true);
            Class<?> type = worker.get(context.getRequiredTestInstance()).getClass();
            String source =
                    type.getProtectionDomain().getCodeSource().getLocation().toString();
            assertThat(source.contains(release))
                    .as("whether the %s is release 1's, coming from %s", role.label(), source)
                    .isEqualTo(role != currentEnd(context));
        }
    }

    private static Role currentEnd(ExtensionContext context) {
        return context.getConfigurationParameter(CURRENT_END, Role::valueOf).orElseThrow();
    }
}
