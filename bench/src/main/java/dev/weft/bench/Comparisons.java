package dev.weft.bench;

import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.NettyLoad;
import dev.weft.bench.suite.Headline;
import dev.weft.bench.suite.Suite;
import dev.weft.bench.turns.Comparison;
import dev.weft.bench.turns.Contestant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** All that is measured by alternating turns. */
final class Comparisons {
    static final String FAIRNESS = "fairness";

    private static final long SMALL = 8;
    private static final long MEDIUM = 64 << 10;
    private static final long LARGE = 1 << 20;

    private Comparisons() {}

    /** This build against another, in the headline's cases and with a region as the source. */
    static Comparison against(String commit, Path build) throws IOException {
        List<List<Case>> groups = new ArrayList<>(new Headline().groups(false));
        for (long size : List.of(MEDIUM, LARGE)) {
            groups.add(List.of(new Case(new Workload(Transport.SHM, Workload.REGION_ONE_WAY, size), Metric.BANDWIDTH)));
        }
        return new Comparison(
                Contestant.thisBuild("this build", false),
                Contestant.otherBuild(commit, build),
                0.95,
                groups,
                new Suite.Effort(5, 0.4));
    }

    /** A healthy client of a server with idle and stalled ones, against the only client of a server. */
    static Comparison fairness() {
        List<List<Case>> groups = new ArrayList<>();
        for (Transport transport : Transport.values()) {
            groups.add(
                    latencyRateAndBandwidth(transport, Workload.PING_PONG, Workload.ONE_WAY, Workload.STREAM_ONE_WAY));
            groups.add(latencyRateAndBandwidth(transport, NettyLoad.PING_PONG, NettyLoad.STREAM, NettyLoad.STREAM));
        }
        return new Comparison(
                Contestant.thisBuild("crowded", true),
                Contestant.thisBuild("alone", false),
                0.8,
                groups,
                new Suite.Effort(2, 0.8));
    }

    private static List<Case> latencyRateAndBandwidth(Transport transport, String latency, String rate, String bulk) {
        return List.of(
                new Case(new Workload(transport, latency, SMALL), Metric.LATENCY),
                new Case(new Workload(transport, rate, SMALL), Metric.RATE),
                new Case(new Workload(transport, bulk, MEDIUM), Metric.BANDWIDTH));
    }
}
