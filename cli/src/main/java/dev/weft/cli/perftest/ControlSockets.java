package dev.weft.cli.perftest;

import dev.weft.cli.Failure;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Opens the control connection, from either end. */
final class ControlSockets {
    private static final int CONNECT_TIMEOUT_MILLIS = 10_000;

    private ControlSockets() {}

    /** Connects to the first of the host's addresses that answers, trying IPv4 first unless told otherwise. */
    static SocketControl connect(String host, int port, boolean ipv6) throws IOException {
        String reason = "it has no IPv6 address";
        for (InetAddress address : resolve(host, ipv6)) {
            SocketChannel channel = SocketChannel.open();
            try {
                channel.socket().connect(new InetSocketAddress(address, port), CONNECT_TIMEOUT_MILLIS);
                return new SocketControl(channel);
            } catch (IOException e) {
                channel.close();
                reason = String.valueOf(e.getMessage());
            }
        }
        throw new Failure("cannot reach " + host + " at port " + port + " (" + reason
                + "); start the server there first, or use --pair to run both ends here");
    }

    /** Waits for one client, on every address as ucx_perftest does. Port 0 picks a free one. */
    static SocketControl accept(int port, boolean ipv6, PrintWriter out) throws IOException {
        try (ServerSocketChannel server =
                ServerSocketChannel.open(ipv6 ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET)) {
            server.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(new InetSocketAddress(port));
            out.println("Waiting for connection"
                    + (port == 0 ? " on port " + server.socket().getLocalPort() : "") + "...");
            out.flush();
            SocketChannel channel = server.accept();
            out.println("Accepted connection from "
                    + channel.socket().getInetAddress().getHostAddress() + ":"
                    + channel.socket().getPort());
            return new SocketControl(channel);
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
