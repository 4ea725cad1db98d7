package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** TCP between workers that know each other's addresses. */
final class TcpTransport implements Transport {
    /** How long an address may be silent while another remains to be tried: enough for three lost SYNs. */
    private static final long FALLBACK_NANOS = 5_000_000_000L;

    private final TcpStack stack;
    private final Scheduler scheduler;

    private final class TcpRoute implements Route {
        private final RoutePlanner.Plan plan;
        private final long timeoutNanos;

        TcpRoute(RoutePlanner.Plan plan, long timeoutNanos) {
            this.plan = plan;
            this.timeoutNanos = timeoutNanos;
        }

        @Override
        public String description() {
            return TcpStack.NAME + " " + SocketAddresses.describe(plan.target());
        }

        @Override
        public InetAddress host() {
            return plan.target().getAddress();
        }

        @Override
        public Lane connect() {
            TcpLane lane = new TcpLane(stack);
            try {
                lane.handshake().connectNumbered(plan.target(), plan.source(), timeoutNanos);
            } catch (WeftException failure) {
                lane.close();
                throw failure;
            }
            return lane;
        }
    }

    TcpTransport(TcpStack stack) {
        this.stack = stack;
        this.scheduler = stack.scheduler;
    }

    @Override
    public String name() {
        return TcpStack.NAME;
    }

    @Override
    public List<TransportAddress> addresses() {
        List<TransportAddress> entries = new ArrayList<>();
        Status failure = null;
        for (NetworkDevices.Candidate candidate : stack.devices.candidates()) {
            InetAddress local = candidate.published();
            try {
                if (local != null) {
                    entries.add(TcpEntry.encode(stack.ports.on(local).keep().address(), stack.host.identity()));
                }
            } catch (WeftException refused) {
                failure = refused.status();
                stack.log.warnRarely(
                        "tcp port", "Peers cannot connect to " + candidate.name() + ": " + failure.detail());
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
        List<RoutePlanner.Plan> plans = new RoutePlanner(stack.devices).plan(peer);
        long share = Math.min(FALLBACK_NANOS, stack.options.connectTimeout / (plans.size() + 1));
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
        stack.close();
    }
}
