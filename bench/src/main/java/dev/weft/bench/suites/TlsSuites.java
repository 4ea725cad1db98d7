package dev.weft.bench.suites;

import static dev.weft.bench.suites.Cases.TCP;
import static dev.weft.bench.suites.Cases.cases;
import static dev.weft.bench.suites.Cases.suite;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.JavaContender;
import dev.weft.bench.contender.NativeUcx;
import dev.weft.bench.measure.Suite;
import dev.weft.bench.peer.SecuredLibrary;
import dev.weft.bench.peer.WeftLibrary;
import java.util.List;
import java.util.Map;

/** Secured connections beside Netty's {@code SslHandler}, and beside unsecured ones. */
final class TlsSuites {
    private TlsSuites() {}

    static List<Suite> all() {
        Contender weft = JavaContender.of("Weft", new SecuredLibrary.Core());
        Contender epoll = JavaContender.of("epoll", new SecuredLibrary.Epoll());
        Cases shortRoundTrips = cases(TCP, "tag_lat", "8");
        Cases longRoundTrips = cases(TCP, "tag_lat", "64K");
        Cases flows = cases(TCP, "tag_bw", "64K", "1M");
        return List.of(
                suite("tls", weft, epoll, shortRoundTrips.target(2), longRoundTrips, flows.target(1.5)),
                suite(
                        "tls-boringssl",
                        JavaContender.of("Weft", new SecuredLibrary.CoreOnBoringSsl()),
                        JavaContender.of("epoll", new SecuredLibrary.EpollOnBoringSsl()),
                        shortRoundTrips.target(1),
                        longRoundTrips,
                        flows.target(1)),
                suite(
                        "tls-netty",
                        JavaContender.of("Weft", new SecuredLibrary.NettyOnWeft()),
                        epoll,
                        cases(TCP, "netty_lat", "8"),
                        cases(TCP, "netty_bw", "64K")),
                suite(
                        "tls-ucx",
                        weft,
                        new NativeUcx("UCX", Map.of()),
                        cases(TCP, "tag_bw", "8").target(5)),
                suite(
                        "tls-price",
                        JavaContender.of("secured", new SecuredLibrary.Core()),
                        JavaContender.of("unsecured", new WeftLibrary()).withoutSecret(),
                        shortRoundTrips,
                        cases(TCP, "tag_bw", "64K")));
    }
}
