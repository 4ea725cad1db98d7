package dev.weft.jucx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Context;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openucx.jucx.ucp.UcpContext;

/** Compiles {@link InteropProgram} against the real JUCX, and runs each of its ends on either library. */
@Tag("extended")
class InteropTest {
    private static final String NATIVE_PREFIX =
            System.getenv().getOrDefault("WEFT_UCX_1_22", System.getenv("HOME") + "/.cache/weft/ucx-1.22.0");

    @TempDir
    static Path program;

    @TempDir
    Path logs;

    enum Library {
        WEFT,
        NATIVE;

        String classPath() {
            return this == WEFT
                    ? home(UcpContext.class) + ":" + home(Context.class)
                    : Objects.requireNonNull(System.getProperty("jucx.jar"), "run without -Dquick, to fetch JUCX");
        }

        private static String home(Class<?> type) {
            return Path.of(URI.create(type.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toString()))
                    .toString();
        }
    }

    @BeforeAll
    static void compile() {
        assertThat(System.getenv("IN_PRIVATE_NETWORK"))
                .as("a private network, which -Pall makes")
                .isNotNull();
        String source = "src/test/java/" + InteropProgram.class.getName().replace('.', '/') + ".java";
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-cp", Library.NATIVE.classPath(), "-d", program.toString(), source))
                .isZero();
    }

    @ParameterizedTest
    @CsvSource({"WEFT,WEFT", "WEFT,NATIVE", "NATIVE,WEFT", "NATIVE,NATIVE"})
    void bothEndsPass(Library serverLibrary, Library clientLibrary) throws Exception {
        Path serverLog = logs.resolve("server");
        Path clientLog = logs.resolve("client");
        List<Process> processes = new ArrayList<>();
        try {
            Process server = start(serverLibrary, "0", serverLog);
            processes.add(server);
            WorkerPair.progressUntil(() -> port(serverLog).isPresent() || !server.isAlive());
            processes.add(start(
                    clientLibrary, port(serverLog).orElseThrow(() -> new AssertionError(read(serverLog))), clientLog));
            for (Process process : processes.reversed()) {
                boolean passed = process.waitFor(60, TimeUnit.SECONDS) && process.exitValue() == 0;
                assertThat(passed)
                        .as("server:%n%s%nclient:%n%s", read(serverLog), read(clientLog))
                        .isTrue();
            }
        } finally {
            processes.forEach(Process::destroyForcibly);
        }
        assertRanOn(serverLibrary, serverLog);
        assertRanOn(clientLibrary, clientLog);
    }

    private static void assertRanOn(Library library, Path log) {
        assertThat(read(log))
                .containsPattern("passed on .*" + (library == Library.WEFT ? "(classes|weft-jucx)" : "original/jucx"));
    }

    private static Process start(Library library, String port, Path log) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                program + ":" + library.classPath(),
                InteropProgram.class.getName(),
                port);
        if (library == Library.NATIVE) {
            builder.environment().putAll(Map.of("LD_LIBRARY_PATH", NATIVE_PREFIX + "/lib", "UCX_ERROR_SIGNALS", ""));
        }
        return builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    private static Optional<String> port(Path log) {
        return Pattern.compile("(?m)^port (\\d+)\n")
                .matcher(read(log))
                .results()
                .map(match -> match.group(1))
                .findFirst();
    }

    private static String read(Path log) {
        try {
            return Files.readString(log);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
