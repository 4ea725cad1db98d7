package dev.weft.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** An example running in a JVM of its own, on loopback. The test's timeout bounds every wait. */
final class Program implements AutoCloseable {
    /** The examples get the same native access as the tests. */
    static final boolean PORTABLE = !Program.class.getModule().isNativeAccessEnabled();

    private final Path output = Files.createTempFile("weft-example", ".out");
    private final Path errors = Files.createTempFile("weft-example", ".err");
    private final Process process;

    Program(String transport, Class<?> example, String role, int port, String... arguments) throws IOException {
        this(Stream.of(
                        javaCommand(transport, example),
                        List.of(role, "127.0.0.1", Integer.toString(port)),
                        List.of(arguments))
                .flatMap(List::stream)
                .toList());
    }

    Program(List<String> command) throws IOException {
        process = new ProcessBuilder(command)
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
    }

    static List<String> javaCommand(String transport, Class<?> example) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                PORTABLE ? "--illegal-native-access=deny" : "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-Ducx.tls=" + transport,
                "-cp",
                System.getProperty("java.class.path"),
                example.getName());
    }

    int awaitPort() throws IOException, InterruptedException {
        while (!Files.readString(output).contains("\n")) {
            assertThat(process.isAlive()).as("the server runs: %s", errors()).isTrue();
            Thread.sleep(10);
        }
        return Integer.parseInt(Files.readAllLines(output).getFirst().replace("Listening on port ", ""));
    }

    /** Waits for a clean exit, and returns the lines printed. */
    List<String> awaitSuccess() throws IOException, InterruptedException {
        assertThat(process.waitFor()).as("exit code, after %s", errors()).isZero();
        return Files.readAllLines(output);
    }

    /** Waits for a failure, and returns its explanation. */
    String awaitFailure() throws IOException, InterruptedException {
        assertThat(process.waitFor()).as("exit code").isNotZero();
        return errors();
    }

    /** Sends a signal by name, such as {@code STOP}. */
    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Waits for the end that a signal has caused, and returns the lines printed. */
    List<String> awaitEnd() throws IOException, InterruptedException {
        process.waitFor();
        return Files.readAllLines(output);
    }

    String errors() throws IOException {
        return Files.readString(errors);
    }

    @Override
    public void close() throws IOException {
        // A launcher that is killed leaves its ranks behind.
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
        Files.delete(output);
        Files.delete(errors);
    }
}
