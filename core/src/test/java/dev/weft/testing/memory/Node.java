package dev.weft.testing.memory;

import dev.weft.Device;
import dev.weft.internal.transport.DeviceReport;
import dev.weft.internal.transport.Fabric;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A process in a {@link World}: it makes the fabrics of one context, and they die together. */
public final class Node implements Fabric.Factory {
    private final World world;
    private final List<MemoryLoop> loops = new CopyOnWriteArrayList<>();

    Node(World world) {
        this.world = world;
    }

    @Override
    public long newSeed() {
        return world.nextLong();
    }

    @Override
    public List<Device> devices() {
        return List.of(DeviceReport.usable(World.TRANSPORT, "heap"));
    }

    @Override
    public Fabric open(Fabric.Host host) {
        MemoryLoop loop = new MemoryLoop(world);
        loops.add(loop);
        return new Fabric(
                loop, List.of(new MemoryTransport(world, loop, host)), Map.of(), new MemorySwitchboard(world, loop));
    }

    /**
     * Shows the peers what a killed process would: its connections end, and frames that were not confirmed may be lost.
     * No thread may be inside its workers, which should then be closed.
     */
    public void kill() {
        loops.forEach(MemoryLoop::kill);
    }

    /** Tells whether one of its lanes has yet to read a part of a buffer that it was lent. */
    public boolean borrows(MemorySegment buffer) {
        return loops.stream().anyMatch(loop -> loop.lanes.borrows(buffer));
    }

    /** Returns when a descriptor of its armed workers becomes readable, or {@code Long.MAX_VALUE} if nothing is due. */
    public long wakeTime() {
        long earliest = World.NEVER;
        for (MemoryLoop loop : loops) {
            earliest = Math.min(earliest, loop.due());
        }
        return earliest;
    }
}
