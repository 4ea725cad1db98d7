package dev.weft.bench.turns;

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

/** A process that answers each command with one line. It is killed when closed. */
final class Participant implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Path log;
    private final Process process;
    private final Writer commands;

    /** An empty one stands for the end of the output. */
    private final BlockingQueue<Optional<String>> answers = new LinkedBlockingQueue<>();

    private String lastCommand = "";

    Participant(List<String> commandLine, Map<String, String> environment, Path log) throws IOException {
        this.log = log;
        ProcessBuilder builder = new ProcessBuilder(commandLine).redirectError(log.toFile());
        builder.environment().putAll(environment);
        process = builder.start();
        commands = process.outputWriter();
        Thread.ofPlatform().daemon().start(this::readAnswers);
    }

    String ask(String command) throws IOException, InterruptedException {
        tell(command);
        return answer();
    }

    void tell(String command) throws IOException {
        lastCommand = command;
        try {
            commands.write(command + "\n");
            commands.flush();
        } catch (IOException closed) {
            throw new IOException(describe("ended before"), closed);
        }
    }

    String answer() throws IOException, InterruptedException {
        Optional<String> answer = answers.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        if (answer == null || answer.isEmpty()) {
            throw new IOException(describe(answer == null ? "did not answer" : "ended at"));
        }
        return answer.get();
    }

    /** Returns what it has written to standard error, under its name, or nothing. */
    String complaints() throws IOException {
        String text = Files.readString(log);
        return text.isEmpty() ? "" : "\n" + log.getFileName() + ":\n" + text.indent(4);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private String describe(String event) {
        return String.valueOf(log.getFileName()).replace(".log", "") + " " + event + " '" + lastCommand + "'";
    }

    private void readAnswers() {
        try {
            process.inputReader().lines().forEach(line -> answers.add(Optional.of(line)));
        } catch (UncheckedIOException killed) {
            // Closing it closes the stream under this thread, which is only another way for the output to end.
        }
        answers.add(Optional.empty());
    }
}
