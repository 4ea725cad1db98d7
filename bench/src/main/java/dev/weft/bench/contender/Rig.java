package dev.weft.bench.contender;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Where and for how long contenders run.
 *
 * @param checkout the folder that holds {@code bin/weft}
 * @param scratch a folder for logs and batch files
 * @param seconds about how long one measurement should take, after its warm-up
 */
public record Rig(Path checkout, Path scratch, int clientProcessor, int serverProcessor, double seconds) {
    public static final String HOST = "127.0.0.1";

    private static final Duration TIMEOUT = Duration.ofMinutes(10);
    private static final long POLL_MILLIS = 20;

    /** Once one end has ended, the other has this long to follow. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
            return socket.getLocalPort();
        }
    }

    public static boolean isOnPath(String program) {
        return Stream.of(Objects.requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
    }

    /**
     * Starts the server and, once it listens on the port, the client. Returns all that the client printed.
     *
     * @throws IOException with their output, if either fails
     */
    public String runPair(
            Map<String, String> environment, List<String> serverCommand, int port, Supplier<List<String>> clientCommand)
            throws IOException, InterruptedException {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        try (Child server = new Child(serverCommand, environment, scratch.resolve("server.log"))) {
            while (!isListening(port)) {
                if (server.endsWithin(Duration.ofMillis(POLL_MILLIS)) || System.nanoTime() - deadline > 0) {
                    throw server.failure("never listened");
                }
            }
            try (Child client = new Child(clientCommand.get(), environment, scratch.resolve("client.log"))) {
                Child.awaitEither(server, client, TIMEOUT);
                server.requireSuccess(GRACE, client);
                client.requireSuccess(GRACE, server);
                return client.output();
            }
        }
    }

    /** Runs one process, and returns all that it printed. */
    public String runAlone(Map<String, String> environment, List<String> command)
            throws IOException, InterruptedException {
        try (Child child = new Child(command, environment, scratch.resolve("client.log"))) {
            child.requireSuccess(TIMEOUT);
            return child.output();
        }
    }

    /** Reads the kernel's table, because a trial connection would be taken for the client. */
    private static boolean isListening(int port) throws IOException {
        String row = String.format(" *\\d+: \\w+:%04X \\w+:0000 0A .*", port);
        for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
            if (Files.exists(table) && Files.readAllLines(table).stream().anyMatch(line -> line.matches(row))) {
                return true;
            }
        }
        return false;
    }
}
