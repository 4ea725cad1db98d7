package dev.weft.testing.memory;

import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import java.net.InetAddress;
import java.util.List;

/** A real transport whose lanes are wrapped in {@link CheckedLane}s. */
record CheckedTransport(Transport real, LaneChecker checker) implements Transport {
    private record CheckedRoute(Route real, LaneChecker checker) implements Route {
        @Override
        public String description() {
            return real.description();
        }

        @Override
        public Lane connect() {
            return checker.wrap(real.connect());
        }

        @Override
        public InetAddress host() {
            return real.host() == null && checker.world.hasRingsForRdma()
                    ? InetAddress.getLoopbackAddress()
                    : real.host();
        }

        @Override
        public boolean detectsFailure() {
            return real.detectsFailure();
        }
    }

    @Override
    public String name() {
        return real.name();
    }

    @Override
    public List<TransportAddress> addresses() {
        return real.addresses();
    }

    @Override
    public List<Route> routes(PeerAddress peer) {
        return real.routes(peer).stream()
                .<Route>map(route -> new CheckedRoute(route, checker))
                .toList();
    }

    @Override
    public int progress() {
        checker.beforeProgress();
        return real.progress();
    }

    @Override
    public int drain() {
        return real.drain();
    }

    @Override
    public boolean suspend(Runnable onWake) {
        return real.suspend(onWake);
    }

    @Override
    public boolean arm() {
        return real.arm();
    }

    @Override
    public void close() {
        real.close();
        checker.onTransportsClosed();
    }
}
