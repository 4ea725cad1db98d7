package dev.weft.internal.transport.tcp;

/**
 * Decides when the kernel gathers frames that a lane cannot, because their sender awaits each before the next. While such
 * writes come back to back, Nagle's algorithm is on. The lane's next turn ends that, and pushes out what waits; without
 * one, the peer's next acknowledgement does.
 */
final class Gathering {
    /** Less than a write takes, so only a sender that does little else qualifies. */
    private static final long LONGEST_GAP_NANOS = 1_000;

    private static final int SHORTEST_RUN = 4;

    /** Turns Nagle's algorithm on or off. */
    interface Switch {
        void set(boolean on);
    }

    private final Switch nagle;
    private long lastWrite;
    private int run;
    private boolean on;

    Gathering(Switch nagle) {
        this.nagle = nagle;
    }

    /** Returns whether a turn is needed after the write. */
    boolean beforeWrite(long nowNanos) {
        run = nowNanos - lastWrite <= LONGEST_GAP_NANOS ? Math.min(run + 1, SHORTEST_RUN) : 0;
        turn(run == SHORTEST_RUN);
        return on;
    }

    void afterWrite(long nowNanos) {
        lastWrite = nowNanos;
    }

    void end() {
        turn(false);
    }

    private void turn(boolean wanted) {
        if (on != wanted) {
            on = wanted;
            nagle.set(wanted);
        }
    }
}
