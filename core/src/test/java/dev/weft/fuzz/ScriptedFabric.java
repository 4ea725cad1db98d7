package dev.weft.fuzz;

import dev.weft.Device;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.testing.memory.Conditions;
import dev.weft.testing.memory.Node;
import dev.weft.testing.memory.World;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A fabric with one {@link ScriptedLane} that a peer has connected, and another for connecting back. */
final class ScriptedFabric implements Fabric.Factory, Transport, Route {
    final ScriptedLane inbound = new ScriptedLane();
    final ScriptedLane outbound = new ScriptedLane();

    final World world = World.virtual(1, Conditions.PLAIN);
    private final Node node = world.newNode();
    /** If it is set, it is the lane of a second route. */
    ScriptedLane secondOutbound;

    private Fabric.Host host;
    private int connects;

    void openLane() {
        accept(inbound);
    }

    void accept(ScriptedLane lane) {
        host.acceptor().accept(lane);
    }

    long uuid() {
        return host.uuid();
    }

    void advance(Duration time) {
        world.advanceTo(world.now() + time.toNanos());
    }

    @Override
    public long newSeed() {
        return 1;
    }

    @Override
    public List<Device> devices() {
        return node.devices();
    }

    @Override
    public Fabric open(Fabric.Host host) {
        this.host = host;
        Fabric simulated = node.open(host);
        return new Fabric(simulated.loop(), List.of(this), Map.of(), simulated.connectionManager());
    }

    @Override
    public String name() {
        return "scripted";
    }

    @Override
    public String description() {
        return name();
    }

    @Override
    public List<TransportAddress> addresses() {
        return List.of();
    }

    @Override
    public List<Route> routes(PeerAddress peer) {
        return secondOutbound == null ? List.of(this) : List.of(this, this);
    }

    @Override
    public Lane connect() {
        ScriptedLane lane = connects == 0 ? outbound : connects == 1 ? secondOutbound : null;
        if (lane == null) {
            throw new WeftException(Status.UNREACHABLE);
        }
        connects++;
        return lane;
    }

    @Override
    public int progress() {
        return 0;
    }

    @Override
    public boolean arm() {
        return true;
    }

    @Override
    public void close() {}
}
