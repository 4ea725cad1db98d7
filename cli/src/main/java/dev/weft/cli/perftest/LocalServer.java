package dev.weft.cli.perftest;

import dev.weft.Config;
import dev.weft.cli.SecondJvm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * The server that {@code --pair} starts: a second JVM with this one's options. It connects to a port on which this
 * process already listens, and exits when that connection closes, so it cannot outlive this process.
 */
final class LocalServer implements AutoCloseable {
    static final String CONNECT_BACK = "--connect-back";

    private final ControlListener listener;
    private final SecondJvm jvm;

    LocalServer(InetAddress loopback, Config config, List<String> options) throws IOException {
        listener = ControlListener.open(new InetSocketAddress(loopback, 0), config);
        try {
            List<String> arguments = new ArrayList<>(List.of("perftest", CONNECT_BACK, loopback.getHostAddress()));
            arguments.addAll(List.of("-p", String.valueOf(listener.port())));
            arguments.addAll(options);
            jvm = new SecondJvm(arguments);
        } catch (IOException e) {
            listener.close();
            throw e;
        }
    }

    SocketControl accept() throws IOException {
        SocketControl control = jvm.awaitConnection(listener::accept);
        listener.close();
        return control;
    }

    @Override
    public void close() throws IOException {
        try (jvm) {
            listener.close();
        }
    }
}
