package dev.weft.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The other end of a command's {@code --pair}: a second JVM with this one's options, which connects back to this one. */
public final class SecondJvm implements AutoCloseable {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
    private static final Duration POLL_TIME = Duration.ofMillis(100);

    private final Process process;

    /** Waits for a connection, and returns null if none comes in the given time. */
    public interface Acceptor<T> {
        @Nullable
        T accept(Duration timeout) throws IOException;
    }

    public SecondJvm(List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(Jvms.weft());
        command.addAll(arguments);
        process = new ProcessBuilder(command)
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.INHERIT)
                .start();
    }

    /** The second JVM calls it before it reads its settings. */
    public static void receiveSecretProperties() throws IOException {
        System.getProperties().load(System.in);
    }

    private void sendSecretProperties() throws IOException {
        try (OutputStream input = process.getOutputStream()) {
            Jvms.secretProperties().store(input, null);
        } catch (IOException e) {
            throw new Failure("the other end stopped at its start", e);
        }
    }

    /** Lets it start, and returns its connection. */
    public <T> T awaitConnection(Acceptor<T> acceptor) throws IOException {
        sendSecretProperties();
        long start = System.nanoTime();
        while (true) {
            T connection = acceptor.accept(POLL_TIME);
            if (connection != null) {
                return connection;
            }
            if (!process.isAlive()) {
                throw new Failure("the other end stopped at its start, with status " + process.exitValue());
            }
            if (System.nanoTime() - start > START_TIMEOUT.toNanos()) {
                throw new Failure("the other end did not start in " + START_TIMEOUT.toSeconds() + " s");
            }
        }
    }

    /** Gives it time to print an error and exit, and kills it otherwise. */
    @Override
    public void close() {
        try {
            if (!process.waitFor(5, TimeUnit.SECONDS)) {
                process.destroyForcibly().waitFor();
            }
        } catch (InterruptedException e) {
            process.destroyForcibly();
            Thread.currentThread().interrupt();
        }
    }
}
