package dev.weft.bench.contender;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A process that answers each command with one line. Closing kills it, and what it has started. */
final class ChildProcess implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final long EXIT_SECONDS = 5;

    private final String name;
    private final Path log;
    private final Process process;
    private final Writer commands;

    /** An empty element stands for the end of the output. */
    private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

    ChildProcess(String name, List<String> commandLine, Map<String, String> environment, Testbed testbed)
            throws IOException {
        this.name = name;
        log = testbed.scratch().resolve(name.replaceAll("\\W", "-") + ".log");
        ProcessBuilder builder = new ProcessBuilder(commandLine).redirectError(log.toFile());
        builder.environment().putAll(environment);
        process = builder.start();
        commands = process.outputWriter();
        Thread.ofPlatform().daemon().start(this::readOutput);
    }

    String ask(String command) throws IOException, InterruptedException {
        tell(command);
        return answer();
    }

    void tell(String command) throws IOException {
        try {
            commands.write(command + "\n");
            commands.flush();
        } catch (IOException closed) {
            throw new IOException(name + " has ended", closed);
        }
    }

    String answer() throws IOException, InterruptedException {
        return nextLine(TIMEOUT).orElseThrow(() -> new IOException(name + " has ended"));
    }

    /** Returns nothing at the end of the output. */
    Optional<String> nextLine(Duration timeout) throws IOException, InterruptedException {
        Optional<String> line = lines.poll(timeout.toSeconds(), TimeUnit.SECONDS);
        if (line == null) {
            throw new IOException(name + " did not answer within " + timeout.toSeconds() + " s");
        }
        return line;
    }

    long pid() {
        return process.pid();
    }

    long processorNanos() throws IOException {
        return ProcessorClock.nanos(process.pid());
    }

    /** Returns what it has written to standard error, under its name, or an empty string. */
    String errorOutput() throws IOException {
        String text = Files.readString(log);
        return text.isEmpty() ? "" : "\n" + name + ":\n" + text.indent(4);
    }

    /** Ends its input, and gives it some time to exit by itself. */
    void awaitExit() {
        try {
            commands.close();
        } catch (IOException ended) {
            return;
        }
        process.onExit()
                .completeOnTimeout(process, EXIT_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
        }
        process.destroyForcibly().onExit().join();
    }

    private void readOutput() {
        try {
            process.inputReader().lines().forEach(line -> lines.add(Optional.of(line)));
        } catch (UncheckedIOException killed) {
            // Killing the process closes the stream under this thread, which also ends the output.
        }
        lines.add(Optional.empty());
    }
}
