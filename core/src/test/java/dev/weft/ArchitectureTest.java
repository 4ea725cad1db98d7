package dev.weft;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.weft.internal.memory.Barriers;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Segments;
import dev.weft.internal.util.Cleanup;
import java.io.File;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.net.Socket;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** The layers of docs/architecture.md, checked on the compiled classes. */
class ArchitectureTest {
    /** From the top down. Each may use those below it, and the API. */
    private static final List<String> LAYERS =
            List.of("engine", "connect", "protocol", "link", "wire", "transport", "config", "os");

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.weft");

    private static String layer(String name) {
        return "dev.weft.internal." + name + "..";
    }

    private static String[] layers(List<String> names) {
        return names.stream().map(ArchitectureTest::layer).toArray(String[]::new);
    }

    @Test
    void everyInternalClassIsInALayer() {
        classes()
                .that()
                .resideOutsideOfPackage("dev.weft")
                .should()
                .resideInAnyPackage(layers(LAYERS))
                .check(CLASSES);
    }

    @Test
    void importsPointDown() {
        for (int level = 1; level < LAYERS.size(); level++) {
            noClasses()
                    .that()
                    .resideInAPackage(layer(LAYERS.get(level)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(layers(LAYERS.subList(0, level)))
                    .check(CLASSES);
        }
    }

    @Test
    void connectDoesNotUseProtocolEither() {
        noClasses()
                .that()
                .resideInAPackage(layer("connect"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(layer("protocol"))
                .check(CLASSES);
    }

    @Test
    void onlyTheFactoriesOfTheApiKnowWhatIsBehindIt() {
        noClasses()
                .that(resideInAPackage("dev.weft")
                        .and(DescribedPredicate.not(belongToAnyOf(Context.class, Config.class))))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(layers(LAYERS))
                .check(CLASSES);
    }

    @Test
    void onlyOsMakesDowncalls() {
        noClasses()
                .that()
                .resideOutsideOfPackage(layer("os"))
                .should()
                .dependOnClassesThat(belongToAnyOf(Linker.class, SymbolLookup.class))
                .orShould()
                .callMethodWhere(describe(
                        "it invokes a method handle",
                        call -> call.getTargetOwner().getName().equals("java.lang.invoke.MethodHandle")))
                .check(CLASSES);
    }

    @Test
    void protocolsMakeNoSystemCall() {
        assertNoSystemCall("protocol", Memory.class, Segments.class);
        assertNoSystemCall("wire", Memory.class);
        // A thread that takes a worker over pays with a barrier, so that the owner needs none.
        assertNoSystemCall("link", Memory.class, Segments.class, Barriers.class, Cleanup.class);
    }

    private static void assertNoSystemCall(String name, Class<?>... allowed) {
        noClasses()
                .that()
                .resideInAPackage(layer(name))
                .should()
                .dependOnClassesThat(resideInAPackage(layer("os"))
                        .and(DescribedPredicate.not(belongToAnyOf(allowed)))
                        .or(resideInAnyPackage("java.nio.channels..", "java.nio.file.."))
                        .or(belongToAnyOf(File.class, Socket.class)))
                .check(CLASSES);
    }

    @Test
    void protocolsNeverSleep() {
        noClasses()
                .that()
                .resideInAnyPackage(layer("protocol"), layer("link"), layer("wire"))
                .and()
                // Closing a region waits for the accesses that other workers have under way.
                .doNotHaveSimpleName("LocalRegion")
                .should()
                .dependOnClassesThat(belongToAnyOf(LockSupport.class))
                .check(CLASSES);
    }

    @Test
    void protocolsAndConnectionsReadNoClockOfTheirOwn() {
        noClasses()
                .that()
                .resideInAnyPackage(layer("protocol"), layer("link"), layer("connect"))
                .should()
                .accessTargetWhere(describe(
                        "it reads the system's time",
                        access -> List.of("java.lang.System.nanoTime()", "java.lang.System.currentTimeMillis()")
                                .contains(access.getTarget().getFullName())))
                .orShould()
                .dependOnClassesThat(belongToAnyOf(Clock.class, Instant.class, InstantSource.class))
                .check(CLASSES);
    }

    @Test
    void protocolsNeverAskWhichTransportTheyAreOn() {
        noClasses()
                .that()
                .resideInAnyPackage(layer("protocol"), layer("link"))
                .should()
                .dependOnClassesThat(resideInAPackage(layer("transport.*"))
                        // This one holds the memory of regions, whichever transport their peers use.
                        .and(DescribedPredicate.not(resideInAPackage(layer("transport.shared")))))
                .check(CLASSES);
    }
}
