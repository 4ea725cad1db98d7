package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.os.InetSockets;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** TCP between workers that know each other's addresses. */
final class TcpTransport implements Transport {
    /** How long an address may be silent while another remains to be tried: enough for three lost SYNs. */
    private static final long IMPATIENCE_NANOS = 5_000_000_000L;

    private final Network network;
    private final Scheduler scheduler;

    private final class TcpRoute implements Route {
        private final RoutePlanner.Plan plan;
        private final long answerNanos;

        TcpRoute(RoutePlanner.Plan plan, long answerNanos) {
            this.plan = plan;
            this.answerNanos = answerNanos;
        }

        @Override
        public String description() {
            return Network.NAME + " " + Failures.describe(plan.target());
        }

        @Override
        public Lane connect() {
            TcpLane lane = new TcpLane(network);
            try {
                lane.opening().connect(plan.target(), plan.source(), answerNanos);
            } catch (WeftException failure) {
                lane.close();
                throw failure;
            }
            return lane;
        }
    }

    TcpTransport(Network network) {
        this.network = network;
        this.scheduler = network.scheduler;
    }

    @Override
    public String name() {
        return Network.NAME;
    }

    @Override
    public List<TransportAddress> addresses() {
        List<TransportAddress> entries = new ArrayList<>();
        Status failure = null;
        for (NetworkDevices.Card card : network.devices.cards()) {
            InetAddress local = card.published();
            try {
                if (local != null) {
                    entries.add(TcpEntry.encode(network.ports.on(local).keep().address()));
                }
            } catch (WeftException refused) {
                failure = refused.status();
                network.log.warnRarely("tcp port", "Peers cannot dial " + card.name() + ": " + failure.detail());
            }
        }
        if (entries.isEmpty()) {
            throw new WeftException(
                    failure != null
                            ? failure
                            : Status.NO_DEVICE.withDetail("no usable interface has an address beyond link-local"));
        }
        return entries;
    }

    @Override
    public List<Route> routes(PeerAddress peer) {
        List<RoutePlanner.Plan> plans = new RoutePlanner(network.devices, InetSockets::sourceFor).plan(peer);
        long share = Math.min(IMPATIENCE_NANOS, network.options.connectTimeout / (plans.size() + 1));
        List<Route> routes = new ArrayList<>();
        for (RoutePlanner.Plan plan : plans) {
            routes.add(new TcpRoute(plan, routes.size() == plans.size() - 1 ? Long.MAX_VALUE : share));
        }
        return routes;
    }

    @Override
    public int progress() {
        return scheduler.progress();
    }

    @Override
    public int drain() {
        return scheduler.drain();
    }

    @Override
    public boolean suspend(Runnable onWake) {
        return scheduler.suspend(onWake);
    }

    @Override
    public boolean arm() {
        return scheduler.arm();
    }

    @Override
    public void close() {
        network.close();
    }
}
