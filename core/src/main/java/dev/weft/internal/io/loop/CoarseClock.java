package dev.weft.internal.io.loop;

import dev.weft.internal.util.Daemons;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A process-wide count of ticks, for code that must do something every few milliseconds but is called too often to read
 * a clock. A daemon thread advances it once after each request, and ends when requests cease.
 */
final class CoarseClock {
    static final long TICK_NANOS = 10_000_000;

    private static final long LINGER_NANOS = 2_000_000_000;
    private static final Object LOCK = new Object();

    private static volatile long ticks;
    private static volatile boolean requested;
    private static @Nullable Thread thread;

    private CoarseClock() {}

    static long ticks() {
        return ticks;
    }

    /** Makes the count grow within about {@link #TICK_NANOS}. Returns false if no thread can be had for that. */
    static boolean requestTick() {
        if (requested) {
            return true;
        }
        synchronized (LOCK) {
            if (thread != null) {
                requested = true;
                LockSupport.unpark(thread);
                return true;
            }
            try {
                thread = Daemons.start("weft-clock", CoarseClock::run);
                requested = true;
                return true;
            } catch (OutOfMemoryError noThread) {
                return false;
            }
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes the count.
    private static void run() {
        while (awaitRequest()) {
            long start = System.nanoTime();
            for (long left = TICK_NANOS; left > 0; left = TICK_NANOS - (System.nanoTime() - start)) {
                park(left);
            }
            // Clear first: otherwise a request made after reading the new count could be erased without its tick.
            requested = false;
            ticks++;
            ThreadScheduling.onTick();
        }
    }

    private static boolean awaitRequest() {
        long start = System.nanoTime();
        while (true) {
            long left = LINGER_NANOS - (System.nanoTime() - start);
            synchronized (LOCK) {
                if (requested) {
                    return true;
                }
                if (left <= 0) {
                    thread = null;
                    return false;
                }
            }
            park(left);
        }
    }

    /** Drops a stray interrupt, which would make every later wait return at once. */
    private static void park(long nanos) {
        LockSupport.parkNanos(nanos);
        Thread.interrupted();
    }
}
