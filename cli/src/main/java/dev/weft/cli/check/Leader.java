package dev.weft.cli.check;

import dev.weft.Config;
import dev.weft.cli.Main;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/** The end that chooses the trials, judges them and fills in the report. */
final class Leader {
    /** The default settings may try one dead route after another, so they get this many steps' time to connect. */
    static final int PATIENCE = 4;

    private final Control control;
    private final Config config;
    private final Timing timing;
    private final Report report;
    private final SplittableRandom seeds;
    private final List<Trial.Result> results = new ArrayList<>();

    Leader(Control control, Config given, Timing timing, long seed, Report report) {
        this.control = control;
        this.timing = timing;
        this.report = report;
        config = control.overLoopback ? Main.localConfig(given) : given;
        seeds = new SplittableRandom(seed);
    }

    void lead() {
        Host here = Host.describe(config);
        report.host("Here", here);
        Greeting.exchange(control, timing.step());
        control.send(timing.toMessage());
        Host there = Host.read(control.receive(timing.betweenTrials()));
        report.host("There", there);

        // Most pairs that do not connect give no answer, so this sets the time that they cost.
        Duration connectTimeout = timing.step().dividedBy(3).plusMillis(1);
        here.ports().stream()
                .filter(Port::isUsable)
                .map(Port::transport)
                .filter(transport -> !transport.equals("self"))
                .distinct()
                .forEach(transport -> tryPairs(
                        new Pairing(here.usablePorts(transport), there.usablePorts(transport), control.local),
                        connectTimeout));

        boolean reaches = results.stream().anyMatch(result -> !result.lanes().isEmpty());
        Trial.Result chosen = run(Route.DEFAULT, reaches ? timing.step().multipliedBy(PATIENCE) : connectTimeout);
        report.choice(chosen);
        report.judge(chosen);
        if (results.stream().noneMatch(result -> Port.isRdma(result.route().transport()))) {
            explainMissingRdma(here, there);
        }
        control.send(Message.of(report.hasPassed() ? Follower.PASSED : Follower.FAILED));
    }

    private void tryPairs(Pairing pairing, Duration connectTimeout) {
        List<Trial.Result> unconnected = new ArrayList<>();
        for (Optional<Route> next = pairing.next(); next.isPresent(); next = pairing.next()) {
            Trial.Result result = run(next.get(), connectTimeout);
            if (result.foundNoPath()) {
                unconnected.add(result);
            } else {
                pairing.connected(result.route());
                report.judge(result);
            }
        }
        for (Trial.Result result : unconnected) {
            if (pairing.bothPortsReachOthers(result.route())) {
                report.note(result.route() + " has no path, which is no failure: both ports reach others.");
            } else {
                report.judge(result);
            }
        }
        List<Route> untried = pairing.untried();
        if (!untried.stream().allMatch(pairing::bothPortsReachOthers)) {
            report.failure(
                    untried.getFirst().transport(),
                    "there are too many pairs to find a path for every port",
                    "Name fewer ports in UCX_NET_DEVICES on both hosts.");
        } else if (!untried.isEmpty()) {
            report.note(untried.size() + " more pairs of " + untried.getFirst().transport()
                    + " were not tried, because each of their ports reaches another.");
        }
    }

    private Trial.Result run(Route route, Duration connectTimeout) {
        long seed = seeds.nextLong();
        report.begin(route);
        control.send(Message.of(
                Follower.TRIAL, route.transport(), route.there(), route.here(), connectTimeout.toMillis(), seed));
        Trial.Result result =
                new Trial(route, new Steps(control, timing, true), connectTimeout).run(config, new Bytes(), seed);
        report.row(result);
        results.add(result);
        return result;
    }

    /** Someone who has the hardware at both ends, or has asked for RDMA, must not be told that all is well without it. */
    private void explainMissingRdma(Host here, Host there) {
        if (here.asksForRdma() || there.asksForRdma() || (hasRdma(here) && hasRdma(there))) {
            explainMissingRdma("here", here);
            explainMissingRdma("there", there);
        } else {
            report.note("RDMA was not tried. The lists of devices say why.");
        }
    }

    private static boolean hasRdma(Host host) {
        return host.ports().stream().anyMatch(port -> port.isRdma() && !port.isExcluded());
    }

    private void explainMissingRdma(String end, Host host) {
        List<Port> ports = host.ports().stream()
                .filter(port -> Port.isRdma(port.transport()))
                .toList();
        if (ports.stream().noneMatch(Port::isUsable)) {
            ports.forEach(port -> report.failure(
                    port.transport() + " " + port.name() + " " + end + " is unusable",
                    port.problem(),
                    Remedies.forRdmaPort(port.problem())));
        }
    }
}
