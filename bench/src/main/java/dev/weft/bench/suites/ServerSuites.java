package dev.weft.bench.suites;

import static dev.weft.bench.suites.Cases.BOTH;
import static dev.weft.bench.suites.Cases.TCP;
import static dev.weft.bench.suites.Cases.cases;
import static dev.weft.bench.suites.Cases.suite;

import dev.weft.bench.contender.JavaContender;
import dev.weft.bench.contender.NativeUcx;
import dev.weft.bench.measure.Suite;
import dev.weft.bench.peer.WeftLibrary;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Receives from one peer, snapshots, and puts of many ranges. */
final class ServerSuites {
    private ServerSuites() {}

    static List<Suite> all() {
        return List.of(
                suite(
                        "one-peer",
                        JavaContender.of("among others", new WeftLibrary.AmongOthers()),
                        JavaContender.of("alone", new WeftLibrary()),
                        cases(BOTH, "tag_lat", "8").variant("directed").target(0.97),
                        cases(BOTH, "tag_bw", "8").variant("directed").target(0.97)),
                suite(
                        "snapshots",
                        JavaContender.of("watched", new WeftLibrary.Watched()),
                        JavaContender.of("unwatched", new WeftLibrary()),
                        cases(BOTH, "tag_lat", "8")
                                .turns(10, Duration.ofMillis(200))
                                .target(0.99),
                        cases(BOTH, "tag_bw", "8")
                                .turns(10, Duration.ofMillis(200))
                                .target(0.99)),
                suite(
                        "ranges",
                        JavaContender.of("Weft", new WeftLibrary.Ranges()),
                        new NativeUcx("UCX", Map.of()),
                        cases(TCP, "put_bw", "64").target(3)));
    }
}
