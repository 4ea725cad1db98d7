package dev.weft.cli.check;

import dev.weft.Config;
import dev.weft.cli.Main;
import java.time.Duration;

/** The end that runs the trials which the other end asks for. */
final class Follower {
    static final String TRIAL = "trial";
    static final String PASSED = "all passed";
    static final String FAILED = "some failed";

    private Follower() {}

    /** Serves a leader that has been greeted, and returns its verdict. */
    static boolean follow(Control control, Config given, Duration timeout, Bytes bytes) {
        Config config = control.overLoopback ? Main.localConfig(given) : given;
        Timing timing = Timing.read(control.receive(timeout));
        Host host = Host.describe(config);
        control.send(host.toMessage());
        while (true) {
            Message order = control.receive(timing.betweenTrials());
            String kind = order.text();
            if (kind.equals(PASSED) || kind.equals(FAILED)) {
                return kind.equals(PASSED);
            }
            Route route = new Route(order.text(), order.text(), order.text());
            // The leader may narrow this end's settings, but never widen them.
            boolean offered = route.equals(Route.DEFAULT)
                    || host.usablePorts(route.transport()).stream()
                            .anyMatch(port -> port.name().equals(route.here()));
            if (!kind.equals(TRIAL) || !offered) {
                throw ControlException.malformed();
            }
            Duration connectTimeout =
                    Duration.ofMillis(order.number(1, timing.step().toMillis() * Leader.PATIENCE));
            new Trial(route, new Steps(control, timing, false), connectTimeout).run(config, bytes, order.number());
        }
    }
}
