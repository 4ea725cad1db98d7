package dev.weft.bench.contender;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One end of a run, with its output in a file. It is killed when closed, or when this JVM ends. */
final class Child implements AutoCloseable {
    static {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
    }

    private final List<String> command;
    private final Path log;
    private final Process process;

    Child(List<String> command, Map<String, String> environment, Path log) throws IOException {
        this.command = command;
        this.log = log;
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        process = builder.start();
    }

    /** Sleeps rather than polls, since both processors are being measured. */
    static void awaitEither(Child one, Child other, Duration timeout) throws IOException, InterruptedException {
        try {
            CompletableFuture.anyOf(one.process.onExit(), other.process.onExit())
                    .get(timeout.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException(
                    other.failure("ran for over " + timeout.toMinutes() + " minutes")
                            .getMessage(),
                    e);
        }
    }

    boolean endsWithin(Duration timeout) throws InterruptedException {
        return process.waitFor(timeout);
    }

    void requireSuccess(Duration timeout) throws IOException, InterruptedException {
        if (!endsWithin(timeout) || process.exitValue() != 0) {
            throw failure(process.isAlive() ? "did not end" : "ended with status " + process.exitValue());
        }
    }

    void requireSuccess(Duration timeout, Child peer) throws IOException, InterruptedException {
        try {
            requireSuccess(timeout);
        } catch (IOException e) {
            throw new IOException(
                    e.getMessage() + "and its peer printed:\n" + peer.output().indent(4), e);
        }
    }

    IOException failure(String how) throws IOException {
        return new IOException(String.join(" ", command) + "\n" + how + ", and printed:\n" + output().indent(4));
    }

    String output() throws IOException {
        return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }
}
