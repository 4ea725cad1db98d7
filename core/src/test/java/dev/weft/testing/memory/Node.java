package dev.weft.testing.memory;

import dev.weft.Device;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.tcp.TcpStack;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A process in a {@link World}: it makes the fabrics of one context, and they die together. */
public final class Node implements Fabric.Factory {
    private final World world;
    private final List<SimulatedLoop> loops = new CopyOnWriteArrayList<>();
    private final List<LaneChecker> checkers = new CopyOnWriteArrayList<>();

    Node(World world) {
        this.world = world;
    }

    @Override
    public long newSeed() {
        return world.nextLong();
    }

    @Override
    public List<Device> devices() {
        return world.devices.report();
    }

    @Override
    public Fabric open(Fabric.Host worker) {
        SimulatedLoop loop = new SimulatedLoop(world);
        LaneChecker checker = new LaneChecker(world, loop);
        loops.add(loop);
        checkers.add(checker);
        Fabric.Host host =
                new Fabric.Host(worker.uuid(), lane -> worker.acceptor().accept(checker.wrap(lane)), worker.security());
        TcpStack tcp = new TcpStack(world.devices, loop, new SimulatedChannelFactory(world, loop), host);
        List<Transport> transports = new ArrayList<>();
        if (world.conditions.medium() != Conditions.Medium.TCP) {
            transports.add(new CheckedTransport(new SimulatedRingTransport(world, loop, host), checker));
        }
        transports.add(new CheckedTransport(tcp.transport(), checker));
        return new Fabric(loop, transports, Map.of(), new CheckedConnectionManager(tcp.connectionManager(), checker));
    }

    /**
     * Shows the peers what a killed process would: its connections end, and bytes that they have not read may be lost.
     * No thread may be inside its workers, which should then be closed.
     */
    public void kill() {
        loops.forEach(SimulatedLoop::kill);
    }

    /** Names the pending timers that belong to handshakes. */
    public List<String> handshakeTimers() {
        return loops.stream().flatMap(loop -> loop.handshakeTimers().stream()).toList();
    }

    /** Tells whether one of its lanes has yet to read a zero-copy payload in this buffer. */
    public boolean isSending(MemorySegment buffer) {
        for (LaneChecker checker : checkers) {
            if (checker.isSending(buffer)) {
                return true;
            }
        }
        return false;
    }

    /** Returns when a descriptor of its armed workers becomes readable, or {@code Long.MAX_VALUE} if nothing is due. */
    public long wakeTime() {
        long earliest = World.NEVER;
        for (SimulatedLoop loop : loops) {
            earliest = Math.min(earliest, loop.wakeTime());
        }
        return earliest;
    }
}
