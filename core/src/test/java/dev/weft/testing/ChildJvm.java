package dev.weft.testing;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A JVM on the tests' class path, driven by lines of text. Its standard error is mixed into its output. */
public final class ChildJvm implements AutoCloseable {
    /** How long a child may take to print an expected line, on a loaded machine. */
    public static final Duration PATIENCE = Duration.ofSeconds(90);

    private final Process process;
    private final Thread reader;

    /** The lines that no test has read yet. An empty value marks the end of the output. */
    private final BlockingQueue<Optional<String>> unread = new LinkedBlockingQueue<>();

    @SuppressWarnings("JdkObsolete") // Two threads use it.
    private final StringBuffer transcript = new StringBuffer();

    /**
     * Describes a child JVM to start. Settings of the test's own environment are not passed on, and only loopback is
     * used.
     */
    public static final class Launch {
        private final Class<?> main;
        private final List<String> arguments;
        private final List<String> wrapper = new ArrayList<>();
        private final List<String> options = new ArrayList<>(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
        private final Map<String, String> environment = new HashMap<>(Map.of("UCX_NET_DEVICES", "lo"));

        private Launch(Class<?> main, List<String> arguments) {
            this.main = main;
            this.arguments = arguments;
        }

        public Launch setting(String name, String value) {
            environment.put(name, value);
            return this;
        }

        public Launch option(String option) {
            options.add(option);
            return this;
        }

        /** Starts it through a command that replaces itself with the rest of its arguments, such as prlimit. */
        public Launch through(String... command) {
            wrapper.addAll(List.of(command));
            return this;
        }

        /** Starts it in a namespace, where it may use every interface. */
        public Launch in(Namespace namespace) {
            wrapper.addAll(0, namespace.entry());
            environment.remove("UCX_NET_DEVICES", "lo");
            return this;
        }

        public ChildJvm start() {
            List<String> command = new ArrayList<>(wrapper);
            command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
            command.addAll(options);
            command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:-UsePerfData"));
            command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
            command.addAll(arguments);
            ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
            builder.environment().keySet().removeIf(name -> name.startsWith("UCX_") || name.startsWith("WEFT_"));
            builder.environment().putAll(environment);
            return new ChildJvm(Commands.start(builder));
        }
    }

    private ChildJvm(Process process) {
        this.process = process;
        this.reader = Thread.ofPlatform().daemon().start(this::readOutput);
    }

    public static Launch of(Class<?> main, String... arguments) {
        return new Launch(main, List.of(arguments));
    }

    public long pid() {
        return process.pid();
    }

    /** Writes a line to its standard input. */
    public void tell(String line) {
        try {
            process.outputWriter().append(line).append('\n').flush();
        } catch (IOException gone) {
            throw new AssertionError("cannot say '" + line + "' to a child that printed:\n" + transcript, gone);
        }
    }

    /** Skips to the next line that starts with the prefix, and returns the rest of it. */
    public String expect(String prefix) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            Optional<String> line =
                    Commands.uninterrupted(() -> unread.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS));
            if (line == null || line.isEmpty()) {
                throw new AssertionError("no line starts with '" + prefix + "' in:\n" + transcript);
            }
            if (line.get().startsWith(prefix)) {
                return line.get().substring(prefix.length()).strip();
            }
        }
    }

    /** Returns all that it has printed so far. */
    public String output() {
        return transcript.toString();
    }

    /** Waits for it to end by itself, and returns its exit code. */
    public int awaitExit() {
        if (!Commands.uninterrupted(() -> process.waitFor(PATIENCE) && reader.join(PATIENCE))) {
            throw new AssertionError("the child is still running after:\n" + transcript);
        }
        return process.exitValue();
    }

    /** Sends a signal by name, such as {@code STOP} or {@code CONT}. */
    public void signal(String name) {
        Commands.run(List.of("sh", "-c", "kill -" + name + " " + pid()));
    }

    public Duration processorTime() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    public int descriptorCount() {
        return new File("/proc/" + pid() + "/fd").list().length;
    }

    /** Unlike all descriptors, these do not grow as the JVM opens more of its class path. */
    public long socketCount() {
        return Commands.run(List.of("sh", "-c", "readlink /proc/" + pid() + "/fd/*; true"))
                .lines()
                .filter(target -> target.startsWith("socket:"))
                .count();
    }

    /** Ends it with SIGKILL, and waits until it is gone. */
    public void kill() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.toHandle().destroyForcibly();
        awaitExit();
    }

    @Override
    public void close() {
        kill();
        process.destroy();
    }

    private void readOutput() {
        try (BufferedReader lines = process.inputReader()) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                transcript.append(line).append('\n');
                unread.add(Optional.of(line));
            }
        } catch (IOException broken) {
            transcript.append(broken).append('\n');
        }
        unread.add(Optional.empty());
    }
}
