package dev.weft.bench.suites;

import static dev.weft.bench.suites.Cases.TCP;
import static dev.weft.bench.suites.Cases.cases;
import static dev.weft.bench.suites.Cases.suite;

import dev.weft.bench.contender.JavaContender;
import dev.weft.bench.contender.NativeUcx;
import dev.weft.bench.contender.SumOfLinks;
import dev.weft.bench.contender.Transport;
import dev.weft.bench.contender.UcxTunedForLinks;
import dev.weft.bench.measure.Metric;
import dev.weft.bench.measure.Suite;
import dev.weft.bench.peer.MptcpLibrary;
import dev.weft.bench.peer.WeftLibrary;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Striping over several links, and what resuming costs. */
final class LaneSuites {
    private static final String RESUME_TIMEOUT = "WEFT_RESUME_TIMEOUT";

    private LaneSuites() {}

    static List<Suite> all() {
        return List.of(links(), resumePrice());
    }

    private static Suite links() {
        String perftestWindow = "window=32";
        return suite(
                "links",
                JavaContender.of("Weft", new WeftLibrary()),
                List.of(
                        new SumOfLinks("Sum of links"),
                        new NativeUcx("UCX", Map.of()),
                        new UcxTunedForLinks("UCX tuned"),
                        JavaContender.of("MPTCP", new MptcpLibrary())),
                bulk(Transport.EQUAL_LINKS).variant(perftestWindow).targets(0.9, 1.8, 0, 0),
                bulk(Transport.UNEQUAL_LINKS).variant(perftestWindow).targets(0.9, 0, 0, 0),
                // That window would take one capped flow seconds to drain.
                bulk(Transport.CAPPED_FLOWS).targets(0.9, 0, 0, 0));
    }

    private static Cases bulk(Transport transport) {
        return cases(List.of(transport), "tag_bw", "4M").metric(Metric.BIT_RATE).turns(2, Duration.ofMillis(1500));
    }

    private static Suite resumePrice() {
        return suite(
                "resume-price",
                JavaContender.of("resuming", new WeftLibrary()).withSetting(RESUME_TIMEOUT, "10s"),
                JavaContender.of("plain", new WeftLibrary()).withSetting(RESUME_TIMEOUT, "0"),
                cases(TCP, "tag_lat", "8", "4K").target(1 / 1.1),
                cases(TCP, "tag_bw", "8", "4K").metric(Metric.RATE).target(0.9),
                cases(TCP, "tag_bw", "64K", "1M", "4M").target(0.8));
    }
}
