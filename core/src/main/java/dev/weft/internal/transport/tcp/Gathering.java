package dev.weft.internal.transport.tcp;

import dev.weft.internal.os.TcpSockets;

/**
 * Lets the kernel gather frames that a lane cannot, because their sender awaits each before the next. While such writes
 * come back to back, Nagle's algorithm is on. The lane's next turn ends that, and pushes out what waits; without one,
 * the peer's next acknowledgement does.
 */
final class Gathering {
    /** Less than a write takes, so only a sender that does little else qualifies. */
    private static final long LONGEST_GAP_NANOS = 1_000;

    private static final int SHORTEST_RUN = 4;

    private long lastWrite;
    private int run;
    private boolean on;

    /** Returns whether a turn is needed after the write. */
    boolean beforeWrite(int socket, long nowNanos) {
        run = nowNanos - lastWrite <= LONGEST_GAP_NANOS ? Math.min(run + 1, SHORTEST_RUN) : 0;
        turn(socket, run == SHORTEST_RUN);
        return on;
    }

    void afterWrite(long nowNanos) {
        lastWrite = nowNanos;
    }

    void end(int socket) {
        turn(socket, false);
    }

    private void turn(int socket, boolean wanted) {
        if (on != wanted) {
            on = wanted;
            TcpSockets.sendWithoutDelay(socket, !wanted);
        }
    }
}
