package dev.weft.bench.traffic;

import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The only address that these programs use. */
final class Loopback {
    private Loopback() {}

    static InetSocketAddress at(int port) {
        return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port);
    }
}
