package dev.weft.bench.peer;

import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The only address that these programs use. */
final class Loopback {
    private Loopback() {}

    static InetSocketAddress at(String port) {
        return at(Integer.parseInt(port));
    }

    static InetSocketAddress at(int port) {
        return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port);
    }
}
