package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A child process with its output in files. Closing kills it. */
public final class Program implements AutoCloseable {
    private static final long DEADLINE_SECONDS = 110;

    private final Process process;
    private final Path out;
    private final Path err;

    public Program(Path folder, Map<String, String> environment, List<String> command) throws IOException {
        out = Files.createTempFile(folder, "out", ".txt");
        err = Files.createTempFile(folder, "err", ".txt");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
        builder.environment().putAll(environment);
        process = builder.directory(folder.toFile()).start();
    }

    public static Program weft(Path folder, Map<String, String> environment, String commandLine) throws IOException {
        return new Program(folder, environment, weftCommand(commandLine));
    }

    public static List<String> weftCommand(String commandLine) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(commandLine.split(" ", -1)));
        return command;
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** Returns the words that make a command run in this program's user, network and mount namespaces. */
    public List<String> namespaceEntry() {
        return List.of("nsenter", "--user", "--net", "--mount", "--preserve-credentials", "--target=" + process.pid());
    }

    /** Waits until the output matches, and returns the match. */
    public Matcher awaitOutput(String regex) throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (true) {
            boolean alive = process.isAlive();
            String text = Files.readString(out) + Files.readString(err);
            Matcher matcher = Pattern.compile(regex).matcher(text);
            if (matcher.find()) {
                return matcher;
            }
            assertThat(alive && System.nanoTime() - start < TimeUnit.SECONDS.toNanos(DEADLINE_SECONDS))
                    .as("waiting for '%s' in%n%s", regex, text)
                    .isTrue();
            Thread.sleep(20);
        }
    }

    public Outcome await() throws IOException, InterruptedException {
        boolean ended = process.waitFor(DEADLINE_SECONDS, TimeUnit.SECONDS);
        assertThat(ended)
                .as("ended, with%n%s%s", Files.readString(out), Files.readString(err))
                .isTrue();
        return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }
}
