package dev.weft.cli.perftest;

import dev.weft.Config;
import dev.weft.cli.Failure;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Opens the control connection, from either end. */
final class ControlSockets {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

    private ControlSockets() {}

    /** Connects to the first of the host's addresses that answers, trying IPv4 first unless told otherwise. */
    static SocketControl connect(String host, int port, boolean ipv6, Config config) throws IOException {
        String reason = "it has no IPv6 address";
        for (InetAddress address : resolve(host, ipv6)) {
            InetSocketAddress server = new InetSocketAddress(address, port);
            try {
                return config.isSecured()
                        ? new SocketControl(EndpointChannel.connect(server, config, CONNECT_TIMEOUT), server)
                        : connectPlain(server);
            } catch (IOException e) {
                reason = String.valueOf(e.getMessage());
            }
        }
        throw new Failure("cannot reach " + host + " at port " + port + " (" + reason
                + "); start the server there first, or use --pair to run both ends here");
    }

    private static SocketControl connectPlain(InetSocketAddress server) throws IOException {
        SocketChannel channel = SocketChannel.open();
        try {
            channel.socket().connect(server, Math.toIntExact(CONNECT_TIMEOUT.toMillis()));
            return SocketControl.plain(channel);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Waits for one client, on every address as ucx_perftest does. Port 0 picks a free one. */
    static SocketControl accept(int port, boolean ipv6, Config config, PrintWriter out) throws IOException {
        InetSocketAddress everywhere = new InetSocketAddress(InetAddress.ofLiteral(ipv6 ? "::" : "0.0.0.0"), port);
        try (ControlListener listener = ControlListener.open(everywhere, config)) {
            out.println("Waiting for connection" + (port == 0 ? " on port " + listener.port() : "") + "...");
            out.flush();
            SocketControl control;
            do {
                control = listener.accept(Duration.ofHours(1));
            } while (control == null);
            out.println("Accepted connection from " + control.peer.getAddress().getHostAddress() + ":"
                    + control.peer.getPort());
            return control;
        } catch (BindException e) {
            throw new Failure("cannot listen on port " + port + " (" + e.getMessage() + "); choose another with -p", e);
        } catch (UnsupportedOperationException e) {
            throw new Failure("this host has no IPv6; leave out -6", e);
        }
    }

    private static List<InetAddress> resolve(String host, boolean ipv6) {
        try {
            return Arrays.stream(InetAddress.getAllByName(host))
                    .filter(address -> !ipv6 || address instanceof Inet6Address)
                    .sorted(Comparator.comparing(address -> address instanceof Inet6Address))
                    .toList();
        } catch (UnknownHostException e) {
            throw new Failure("there is no host named '" + host + "'", e);
        }
    }
}
