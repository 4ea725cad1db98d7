package dev.weft.bench.contender;

import dev.weft.bench.peer.CollectiveLibrary;
import dev.weft.bench.peer.CrowdMain;
import dev.weft.bench.peer.Library;
import dev.weft.bench.peer.MptcpLibrary;
import dev.weft.bench.peer.PeerMain;
import dev.weft.bench.peer.SecuredLibrary;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A pair of JVMs that run {@link PeerMain}.
 *
 * @param isCrowded whether the server also has idle and stalled clients
 */
public record JavaContender(
        String name, Library library, List<Path> classPath, Map<String, String> environment, boolean isCrowded)
        implements Contender {
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final List<String> JVM_OPTIONS = List.of(
            "--enable-native-access=ALL-UNNAMED",

            // The smallest heap that leaves Weft's default receive budget at its full size.
            "-Xmx1g",
            // A library that allocates then reuses its pages during the warm-up, and takes no page faults in a turn.
            "-Xmn32m",
            // A killed JVM would leave its file of performance counters behind.
            "-XX:-UsePerfData",
            // The JVM's warnings must not be read as answers.
            "-Xlog:disable",
            "-Xlog:all=warning:stderr");

    private static final String NATIVE_LIBRARIES = "LD_LIBRARY_PATH";
    private static final List<String> MEASURED_MODULES = List.of("core", "netty", "jucx");
    private static final List<String> MEASURED_IN_COLLECTIVES = List.of("core", "collectives");

    public static JavaContender of(String name, Library library) {
        List<Path> classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .toList();
        return new JavaContender(name, library, classPath, Map.of(), false);
    }

    public JavaContender crowded() {
        return new JavaContender(name, library, classPath, environment, true);
    }

    public JavaContender withSetting(String variable, String value) {
        Map<String, String> settings = new HashMap<>(environment);
        settings.put(variable, value);
        return new JavaContender(name, library, classPath, settings, isCrowded);
    }

    public JavaContender withoutSecret() {
        return new JavaContender(name, library, classPath, Credentials.NONE, isCrowded);
    }

    /** Returns the same programs on JUCX's own jar, whose classes hide weft-jucx's, and on native UCX. */
    public JavaContender onNativeJucx(Path jar) {
        List<Path> path = new ArrayList<>(classPath);
        path.addFirst(jar);
        // UCX must leave SIGSEGV to the JVM.
        Map<String, String> settings =
                Map.of(NATIVE_LIBRARIES, NativeUcx.PREFIX.resolve("lib").toString(), "UCX_ERROR_SIGNALS", "");
        return new JavaContender(name, library, path, settings, isCrowded);
    }

    @Override
    public Contender withBuild(String otherName, Path checkout) throws IOException {
        List<Path> path = new ArrayList<>(classPath);
        for (String module : library instanceof CollectiveLibrary ? MEASURED_IN_COLLECTIVES : MEASURED_MODULES) {
            try (Stream<Path> built = Files.list(checkout.resolve(module).resolve("target"))) {
                Path jar = built.filter(file -> isJarOf(module, file))
                        .findFirst()
                        .orElseThrow(() -> new IOException(checkout + " has no jar of weft-" + module));
                path.replaceAll(entry -> isJarOf(module, entry) ? jar : entry);
                if (!path.contains(jar)) {
                    throw new IOException("the class path has no jar of weft-" + module + " to replace");
                }
            }
        }
        return new JavaContender(otherName, library, path, environment, isCrowded);
    }

    @Override
    public Instance start(Workload measured, Testbed testbed) throws IOException, InterruptedException {
        // The first client writes an archive of its classes as it exits, which halves the start of every later JVM.
        Path archive = testbed.scratch()
                .resolve("%s-%s-%x.jsa"
                        .formatted(library.getClass().getName(), measured.transport(), classPath.hashCode()));
        Map<String, String> settings = new HashMap<>(environment);
        if (environment.containsKey(NATIVE_LIBRARIES)) {
            settings.putAll(NativeUcx.bestTransports(measured));
        }
        boolean isSecured = library instanceof SecuredLibrary;
        if (isSecured) {
            settings.putAll(Credentials.newEnvironment(testbed.scratch()));
        }
        ProcessPair.Programs programs = new ProcessPair.Programs(
                command(PeerMain.class, library.getClass().getName(), archive, measured),
                isCrowded ? command(CrowdMain.class, measured.operation(), archive, measured) : null,
                settings,
                !Files.exists(archive),
                isSecured,
                library instanceof MptcpLibrary ? Striping.MPTCP : Striping.WEFT);
        return new ProcessPair(name, programs, measured, testbed);
    }

    private List<String> command(Class<?> main, String argument, Path archive, Workload measured) {
        List<String> command = new ArrayList<>(List.of(JAVA));
        command.addAll(JVM_OPTIONS);
        // Background compilation is a race, after which equal JVMs can differ by a third in message rate. Where links
        // set
        // the speed that does not matter, and waiting for the compiler would leave them idle.
        if (measured.transport().links().isEmpty()) {
            command.add("-Xbatch");
        }
        command.addAll(List.of("-XX:+AutoCreateSharedArchive", "-XX:SharedArchiveFile=" + archive));
        command.addAll(library.jvmOptions());
        String path = classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
        command.addAll(List.of("-cp", path, main.getName(), argument));
        return command;
    }

    private static boolean isJarOf(String module, Path file) {
        return String.valueOf(file.getFileName()).matches("weft-" + module + "-.*(?<!-tests)\\.jar");
    }
}
