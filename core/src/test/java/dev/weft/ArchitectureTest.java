package dev.weft;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.io.loop.ThreadScheduling;
import dev.weft.internal.memory.Barriers;
import dev.weft.internal.worker.DefaultWorker;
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
    private static final List<String> LAYERS = List.of(
            "worker",
            "wireup",
            "protocol",
            "bulk",
            "multilane",
            "session",
            "region",
            "request",
            "wire",
            "transport",
            "security",
            "io",
            "config",
            "memory.shared",
            "os",
            "memory",
            "foreign",
            "util");

    /** What decides what is sent and how it is answered. It must run unchanged in the simulation, and on any system. */
    private static final String[] PROTOCOLS =
            layers(List.of("wireup", "protocol", "bulk", "multilane", "session", "wire"));

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.weft");

    private static final DescribedPredicate<JavaClass> FILES_AND_SOCKETS =
            resideInAnyPackage("java.nio.channels..", "java.nio.file..").or(belongToAnyOf(File.class, Socket.class));

    private static String layer(String name) {
        return "dev.weft.internal." + name + "..";
    }

    private static String[] layers(List<String> names) {
        return names.stream().map(ArchitectureTest::layer).toArray(String[]::new);
    }

    /** Mapping another process's memory takes system calls, so that part of {@code memory} lies above {@code os}. */
    private static DescribedPredicate<JavaClass> inLayer(String name) {
        return resideInAPackage(name.equals("memory") ? "dev.weft.internal.memory" : layer(name));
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
                    .that(inLayer(LAYERS.get(level)))
                    .should()
                    .dependOnClassesThat(LAYERS.subList(0, level).stream()
                            .map(ArchitectureTest::inLayer)
                            .reduce((one, other) -> one.or(other))
                            .orElseThrow())
                    .check(CLASSES);
        }
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.weft.internal.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void wireupDoesNotUseTheProtocolsEither() {
        noClasses()
                .that()
                .resideInAPackage(layer("wireup"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(layer("protocol"), layer("bulk"))
                .check(CLASSES);
    }

    @Test
    void onlyTheFactoriesOfTheApiKnowWhatIsBehindIt() {
        noClasses()
                .that(resideInAPackage("dev.weft")
                        .and(DescribedPredicate.not(belongToAnyOf(
                                Context.class, Config.class, WorkerThread.class, WorkerGroup.class, Snapshot.class))))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(layers(LAYERS))
                .check(CLASSES);
        noClasses()
                .that(belongToAnyOf(WorkerThread.class))
                .should()
                .dependOnClassesThat(resideInAnyPackage(layers(LAYERS))
                        .and(DescribedPredicate.not(belongToAnyOf(DefaultWorker.class, ThreadScheduling.class))))
                .check(CLASSES);
    }

    @Test
    void onlyTheLowestLayersMakeDowncalls() {
        noClasses()
                .that()
                .resideOutsideOfPackages(layer("os"), "dev.weft.internal.memory", layer("foreign"))
                .should()
                .dependOnClassesThat(belongToAnyOf(Linker.class, SymbolLookup.class, Libc.class))
                .orShould()
                .callMethodWhere(describe(
                        "it invokes a method handle",
                        call -> call.getTargetOwner().getName().equals("java.lang.invoke.MethodHandle")))
                .check(CLASSES);
    }

    @Test
    void onlyTheIoAndMemoryLayersReachLinux() {
        noClasses()
                .that()
                .resideOutsideOfPackages(layer("io.*"), layer("memory.shared"), layer("os"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(layer("os"))
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAPackage(layer("transport"))
                .should()
                .dependOnClassesThat(FILES_AND_SOCKETS)
                .check(CLASSES);
    }

    @Test
    void protocolsNeverReachTheOperatingSystem() {
        noClasses()
                .that()
                .resideInAnyPackage(PROTOCOLS)
                .should()
                .dependOnClassesThat(resideInAnyPackage(layers(List.of("io.*", "memory.shared", "os", "foreign")))
                        .or(FILES_AND_SOCKETS)
                        .or(belongToAnyOf(Barriers.class, LockSupport.class)))
                .check(CLASSES);
    }

    @Test
    void tcpAndRingsRunOnAnyEventLoop() {
        noClasses()
                .that()
                .resideInAnyPackage(layer("transport.tcp"), layer("transport.ring"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(layer("io.*"))
                .check(CLASSES);
    }

    @Test
    void whatTheSimulationRunsReadsNoClockOfItsOwn() {
        noClasses()
                .that()
                .resideInAnyPackage(PROTOCOLS)
                .or()
                .resideInAPackage(layer("transport.tcp"))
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
                .resideInAnyPackage(PROTOCOLS)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(layer("transport.*"))
                .check(CLASSES);
    }

    @Test
    void noPackageCanAssignAnothersFields() {
        fields().that().arePublic().or().areProtected().should().beFinal().check(CLASSES);
    }
}
