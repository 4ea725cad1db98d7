package dev.weft.cli.perftest;

import dev.weft.cli.Failure;
import dev.weft.cli.Main;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The server that {@code --pair} starts: a second JVM with this one's options. It connects to a port on which this
 * process already listens, and exits when that connection closes, so it cannot outlive this process.
 */
final class LocalServer implements AutoCloseable {
    static final String CONNECT_BACK = "--connect-back";

    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
    private static final int POLL_MILLIS = 100;

    private final ServerSocketChannel listener;
    private final Process process;

    LocalServer(InetAddress loopback, List<String> options) throws IOException {
        listener = ServerSocketChannel.open();
        try {
            listener.bind(new InetSocketAddress(loopback, 0));
            List<String> command = launcher();
            command.addAll(List.of("perftest", CONNECT_BACK, loopback.getHostAddress()));
            command.addAll(List.of("-p", String.valueOf(listener.socket().getLocalPort())));
            command.addAll(options);
            process = new ProcessBuilder(command)
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            listener.close();
            throw e;
        }
    }

    SocketControl accept() throws IOException {
        listener.socket().setSoTimeout(POLL_MILLIS);
        long start = System.nanoTime();
        while (true) {
            try {
                return new SocketControl(listener.socket().accept().getChannel());
            } catch (SocketTimeoutException e) {
                if (!process.isAlive()) {
                    throw new Failure("the other end stopped at its start, with status " + process.exitValue(), e);
                }
                if (System.nanoTime() - start > START_TIMEOUT.toNanos()) {
                    throw new Failure("the other end did not start in " + START_TIMEOUT.toSeconds() + " s", e);
                }
            }
        }
    }

    /** Gives the server time to print an error and exit, and kills it otherwise. */
    @Override
    public void close() throws IOException {
        listener.close();
        try {
            if (!process.waitFor(5, TimeUnit.SECONDS)) {
                process.destroyForcibly().waitFor();
            }
        } catch (InterruptedException e) {
            process.destroyForcibly();
            Thread.currentThread().interrupt();
        }
    }

    private static List<String> launcher() {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.matches("(?s)-[XD].*") && !option.startsWith("-Djdk.module."))
                .forEach(command::add);
        Module module = Main.class.getModule();
        if (module.isNamed()) {
            String drivers = ModuleLayer.boot().findModule("dev.weft.uct").isPresent() ? "dev.weft.uct," : "";
            command.add("--enable-native-access=dev.weft," + drivers + module.getName());
            command.addAll(List.of("-p", System.getProperty("jdk.module.path")));
            command.addAll(List.of("-m", module.getName() + "/" + Main.class.getName()));
        } else {
            command.add("--enable-native-access=ALL-UNNAMED");
            command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        }
        return command;
    }
}
