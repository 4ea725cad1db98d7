package dev.weft.internal.session;

import dev.weft.internal.util.Cleanup;
import java.lang.ref.Cleaner;
import java.util.concurrent.atomic.AtomicLong;

/** One worker's part of the allowance on which all default budgets draw, because they share one heap. */
final class ProcessAllowance {
    /** A waiting message can keep about as much on the heap as it costs, and the program needs the rest. */
    static final long LIMIT = Math.min(Runtime.getRuntime().maxMemory() / 3, Long.MAX_VALUE / 8);

    /** Smaller changes stay with the worker, so that workers rarely write to the same word. */
    private static final long STEP = 64 * 1024;

    private static final AtomicLong USED = new AtomicLong();

    /** It is a separate object so that the cleaner can give it back once an unclosed worker is unreachable. */
    private static final class Drawn implements Runnable {
        volatile long amount;

        @Override
        public void run() {
            USED.addAndGet(-amount);
        }
    }

    private final Drawn drawn = new Drawn();
    private final Cleaner.Cleanable cleanup = Cleanup.register(this, drawn);
    private long used;
    private boolean closed;

    /** Notes how much the worker has committed in all. */
    void use(long total) {
        used = total;
        long change = total - drawn.amount;
        if (Math.abs(change) >= STEP && !closed) {
            USED.addAndGet(change);
            drawn.amount = total;
        }
    }

    long free() {
        return LIMIT - (USED.get() - drawn.amount) - used;
    }

    void close() {
        closed = true;
        cleanup.clean();
    }
}
