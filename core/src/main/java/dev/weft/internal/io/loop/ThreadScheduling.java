package dev.weft.internal.io.loop;

import dev.weft.internal.foreign.NativeAccess;
import dev.weft.internal.os.Scheduler;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Two ways to wait that the JDK does not offer a virtual thread. */
public final class ThreadScheduling {
    private static final AtomicReferenceArray<@Nullable Thread> PARKED = new AtomicReferenceArray<>(1024);

    private ThreadScheduling() {}

    /** Lets another thread have this processor. On a virtual thread, {@link Thread#yield()} offers only the carrier. */
    @SuppressWarnings("ThreadPriorityCheck") // A hint is all that is wanted.
    public static void yieldProcessor() {
        if (NativeAccess.AVAILABLE && Thread.currentThread().isVirtual()) {
            Scheduler.yieldProcessor();
        } else {
            Thread.yield();
        }
    }

    /**
     * Parks for at most this long, and no longer than a tick of the {@link CoarseClock}. A virtual thread's
     * timed park wakes the JDK's timer thread, which costs far more than the park; here all threads share one timer.
     */
    public static void parkBriefly(long nanos) {
        if (nanos < 2 * CoarseClock.TICK_NANOS || !parkUntilTick()) {
            LockSupport.parkNanos(Math.min(nanos, CoarseClock.TICK_NANOS));
        }
    }

    /** Returns false, without having parked, if another thread has this one's slot or the clock cannot run. */
    private static boolean parkUntilTick() {
        Thread thread = Thread.currentThread();
        int slot = (int) thread.threadId() & (PARKED.length() - 1);
        if (!PARKED.compareAndSet(slot, null, thread)) {
            return false;
        }
        try {
            // This thread fills its slot and then reads the clock's request flag. The clock clears that flag and then
            // reads the slots. All four accesses are volatile, so the clock sees the slot or is asked for another tick.
            if (!CoarseClock.requestTick()) {
                return false;
            }
            LockSupport.park();
            return true;
        } finally {
            // A clock that still sees the thread only ends a later park early, which every caller of park allows for.
            PARKED.setRelease(slot, null);
        }
    }

    static void onTick() {
        for (int slot = 0; slot < PARKED.length(); slot++) {
            LockSupport.unpark(PARKED.get(slot));
        }
    }
}
