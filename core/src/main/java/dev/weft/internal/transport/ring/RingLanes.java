package dev.weft.internal.transport.ring;

import dev.weft.internal.transport.Suspension;
import dev.weft.internal.transport.Transport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One transport's lanes. Only the active ones are polled. Once there are more than a few, those that fall quiet are
 * parked behind their doorbells, so that they cost the busy ones nothing.
 */
public final class RingLanes {
    /** This many lanes are cheaper to poll than to wake. */
    private static final int ALWAYS_POLLED = 4;

    /** About a millisecond of polling, which dwarfs the cost of parking and of a bell. */
    private static final int POLLS_PER_SWEEP = 1 << 18;

    private static final int NEW_LANES_PER_SWEEP = 32;

    final String name;
    final Ordering ordering;
    final RingClock clock;
    private final Set<RingLane> all = new LinkedHashSet<>();
    private final Suspension suspension = new Suspension();
    private RingLane[] active = new RingLane[ALWAYS_POLLED];
    private int activeCount;
    private int pollsSinceSweep;
    private boolean someClosed;
    private boolean fencePending;

    public RingLanes(String name, Ordering ordering, RingClock clock) {
        this.name = name;
        this.ordering = ordering;
        this.clock = clock;
    }

    /**
     * Makes a lane, which has no room until it is {@linkplain RingLane#open() opened}.
     *
     * @param side 0 for the side that dialled, and 1 for the other
     */
    public RingLane add(RingLayout layout, long base, int side, RingConnection connection, PageAllocator pages) {
        RingLane lane = new RingLane(this, layout.side(base, side), layout.side(base, 1 - side), connection, pages);
        all.add(lane);
        activate(lane);
        // Many new lanes bring the sweep forward, or connecting would take time with the square of their number.
        pollsSinceSweep += activeCount > ALWAYS_POLLED ? POLLS_PER_SWEEP / NEW_LANES_PER_SWEEP : 0;
        pollsSinceSweep = Math.min(pollsSinceSweep, POLLS_PER_SWEEP);
        return lane;
    }

    /** Polls the active lanes, and returns zero if there was nothing to do. */
    public int progress() {
        int work = 0;
        for (int index = 0; index < activeCount; index++) {
            RingLane lane = active[index];
            if (lane.mayHaveWork()) {
                work += lane.progress();
            }
        }
        if (someClosed) {
            dropInactive();
        }
        if (activeCount > ALWAYS_POLLED) {
            pollsSinceSweep += activeCount;
            if (pollsSinceSweep >= POLLS_PER_SWEEP) {
                pollsSinceSweep = 0;
                suspendIdleLanes();
            }
        }
        return work;
    }

    /** As {@link Transport#suspend}. */
    public boolean suspend(Runnable onWake) {
        return suspension.suspendIf(activeCount == 0, onWake);
    }

    /** Asks every peer to ring when there is work. Returns false if there is work now. */
    public boolean arm() {
        if (hasWorkBesides(null)) {
            return false;
        }
        for (int index = 0; index < activeCount; index++) {
            fencePending |= active[index].arm();
        }
        fence();
        return !hasWorkBesides(null);
    }

    /** Tells whether the kernel denied the last barrier, so that a peer might have missed a wish. */
    public boolean isFencePending() {
        return fencePending;
    }

    /** Returns how many lanes each progress polls. */
    public int activeCount() {
        return activeCount;
    }

    /** Closes every lane, without reporting any event. */
    public void close() {
        for (RingLane lane : new ArrayList<>(all)) {
            lane.close();
        }
    }

    void activate(RingLane lane) {
        if (activeCount == active.length) {
            active = Arrays.copyOf(active, 2 * activeCount);
        }
        active[activeCount++] = lane;
        lane.active = true;
        suspension.resume();
    }

    /** The lane leaves the active ones later, because they may be being polled. */
    void remove(RingLane lane) {
        all.remove(lane);
        someClosed = true;
    }

    boolean hasWorkBesides(@Nullable RingLane lane) {
        for (int index = 0; index < activeCount; index++) {
            if (active[index] != lane && active[index].hasWork()) {
                return true;
            }
        }
        return false;
    }

    private void fence() {
        if (fencePending) {
            fencePending = !ordering.fence();
        }
    }

    private void suspendIdleLanes() {
        int idleFrom = activeCount;
        for (int index = activeCount - 1; index >= 0; index--) {
            RingLane lane = active[index];
            if (lane.wasIdle()) {
                fencePending |= lane.arm();
                active[index] = active[--idleFrom];
                active[idleFrom] = lane;
            }
        }
        fence();
        for (int index = idleFrom; index < activeCount; index++) {
            active[index].setActive(fencePending || active[index].hasWork());
        }
        dropInactive();
    }

    private void dropInactive() {
        int kept = 0;
        for (int index = 0; index < activeCount; index++) {
            RingLane lane = active[index];
            if (lane.active && !lane.isClosed()) {
                active[kept++] = lane;
            }
        }
        Arrays.fill(active, kept, activeCount, null);
        activeCount = kept;
        someClosed = false;
    }
}
