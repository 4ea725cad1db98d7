package dev.weft.simulation;

import dev.weft.EndpointOptions;
import dev.weft.Listener;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the connections of a run, by address and through listeners. The second side opens when the script says so. */
final class Connections {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final EndpointOptions UNLIMITED = EndpointOptions.DEFAULT.withLoopback(false);
    private static final EndpointOptions LIMITED = UNLIMITED.withReceiveLimit(16 * 1024);

    final List<Side> sides = new ArrayList<>();

    private final Scenario scenario;
    private final Map<SimulatedProcess, WorkerAddress> addresses = new HashMap<>();

    Connections(Scenario scenario) {
        this.scenario = scenario;
    }

    void add(SimulatedProcess process) {
        addresses.put(process, process.worker.address());
    }

    /** Connects in either way, and returns the client's side. */
    Side connect(SimulatedProcess client, SimulatedProcess server) {
        Side near = connect(client, server, server.dead || scenario.oneIn(2));
        if (near.byAddress && scenario.oneIn(2)) {
            openAll(server);
        }
        return near;
    }

    Side connect(SimulatedProcess client, SimulatedProcess server, boolean byAddress) {
        if (byAddress) {
            // Endpoints pair up in the order in which each worker makes them.
            client.sides.stream()
                    .filter(side -> side.byAddress && side.peer.process == server)
                    .toList()
                    .forEach(this::open);
        }
        Side near = new Side(scenario, client, sides.size(), byAddress);
        Side far = new Side(scenario, server, sides.size() + 1, byAddress);
        near.peer = far;
        far.peer = near;
        sides.addAll(List.of(near, far));
        if (byAddress) {
            open(near);
            return near;
        }
        boolean prompt = !scenario.oneIn(4);
        server.markAwake();
        Listener listener = server.worker.listen(ANY_PORT, request -> {
            far.request = request;
            if (prompt) {
                open(far);
            }
        });
        near.open(client.worker.connect(listener.address(), options(near)));
        return near;
    }

    /** Opens the sides that wait for it, and tells whether there were any. */
    boolean openAll(SimulatedProcess process) {
        boolean any = false;
        for (Side side : process.sides) {
            any |= open(side);
        }
        return any;
    }

    private boolean open(Side side) {
        if (side.endpoint != null || side.isCutOff() || (!side.byAddress && side.request == null)) {
            return false;
        }
        Worker worker = side.process.worker;
        side.open(
                side.byAddress
                        ? worker.connect(addresses.get(side.peer.process), options(side))
                        : worker.accept(side.request, options(side)));
        return true;
    }

    private EndpointOptions options(Side side) {
        side.hasReceiveLimit = scenario.oneIn(scenario.isCrowded ? 8 : 2);
        return side.hasReceiveLimit ? LIMITED : UNLIMITED;
    }
}
