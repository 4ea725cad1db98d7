package dev.weft.bench.suites;

import static dev.weft.bench.suites.Cases.TCP;
import static dev.weft.bench.suites.Cases.cases;
import static dev.weft.bench.suites.Cases.suite;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.JavaContender;
import dev.weft.bench.contender.OnReno;
import dev.weft.bench.measure.Metric;
import dev.weft.bench.measure.Suite;
import dev.weft.bench.peer.NettyLibrary;
import dev.weft.bench.peer.WeftLibrary;
import java.time.Duration;
import java.util.List;

/** The portable path, and plain TCP clients of a Weft server. */
final class PortableSuites {
    private PortableSuites() {}

    static List<Suite> all() {
        Contender portable = JavaContender.of("portable", new WeftLibrary.Portable());
        Contender linux = JavaContender.of("Linux", new WeftLibrary());
        Cases rates = cases(TCP, "tag_bw", "8", "4K", "64K", "1M").target(0.7);
        Contender nio = JavaContender.of("NIO", new NettyLibrary.Nio());
        Cases paced = cases(TCP, "netty_lat", "8")
                .variant("pause=1000")
                .turns(6, Duration.ofMillis(200))
                .metric(Metric.micros(NettyLibrary.LATENCY, "latency"));
        return List.of(
                suite("portable", new OnReno(portable), linux, cases(TCP, "tag_lat", "8"), rates),
                suite("portable-default", portable, linux, rates),
                suite(
                        "portable-netty",
                        JavaContender.of("portable", new NettyLibrary.Portable()),
                        nio,
                        cases(TCP, "netty_lat", "8").target(1),
                        paced,
                        cases(TCP, "netty_bw", "64K")),
                suite(
                        "plain-clients",
                        JavaContender.of("Weft server", new NettyLibrary.PlainClient()),
                        nio,
                        cases(TCP, "netty_lat", "8").target(0.9),
                        cases(TCP, "netty_lat", "64K").target(0.9),
                        cases(TCP, "netty_lat", "8")
                                .variant("peers=64")
                                .metric(Metric.RATE)
                                .target(0.9),
                        cases(TCP, "netty_bw", "8").target(0.9),
                        cases(TCP, "netty_bw", "64K").target(0.9)));
    }
}
