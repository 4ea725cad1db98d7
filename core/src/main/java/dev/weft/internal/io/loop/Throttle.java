package dev.weft.internal.io.loop;

/**
 * Lets a check that needs a system call run about once in 10 ms, however often it is wanted. Between two checks, asking
 * costs two loads. A caller that asks rarely checks every time, and so needs no thread.
 */
public final class Throttle {
    /** How many checks in quick succession show that the caller is in a loop. */
    private static final int FREQUENT = 16;

    private long checkedAtTick = -1;
    private long checkedAtNanos;
    private int quickChecks;

    /** Tells whether to check now. */
    public boolean isDue() {
        if (checkedAtTick == CoarseClock.ticks()) {
            return false;
        }
        restart();
        return true;
    }

    private void restart() {
        long now = System.nanoTime();
        boolean quick = now - checkedAtNanos < 4 * CoarseClock.TICK_NANOS;
        checkedAtNanos = now;
        quickChecks = quick ? Math.min(quickChecks + 1, FREQUENT) : 0;
        // The count is read first, so that the tick which is asked for is a later one.
        long tick = CoarseClock.ticks();
        if (quickChecks == FREQUENT && CoarseClock.requestTick()) {
            checkedAtTick = tick;
        }
    }
}
