package dev.weft.testing.memory;

import dev.weft.internal.transport.Lane;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The open {@link CheckedLane}s of one worker. */
final class LaneChecker {
    final World world;
    final SimulatedLoop loop;
    private final List<CheckedLane> lanes = new ArrayList<>();

    /** How many lanes have not been bound yet. */
    private int unbound;

    LaneChecker(World world, SimulatedLoop loop) {
        this.world = world;
        this.loop = loop;
    }

    Lane wrap(Lane real) {
        lanes.add(new CheckedLane(this, real));
        unbound++;
        return lanes.getLast();
    }

    /** Notes that a lane was bound for the first time, or closed without that. */
    void onBound() {
        unbound--;
    }

    void onClosed(CheckedLane lane) {
        lanes.remove(lane);
    }

    void beforeProgress() {
        if (unbound > 0) {
            throw world.violation("a lane was not bound before the next progress");
        }
    }

    /** Notes that the worker has closed its transports, which close their lanes. */
    void onTransportsClosed() {
        lanes.clear();
    }

    boolean isSending(MemorySegment buffer) {
        for (CheckedLane lane : lanes) {
            if (lane.isSending(buffer)) {
                return true;
            }
        }
        return false;
    }
}
