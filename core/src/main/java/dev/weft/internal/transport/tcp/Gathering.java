package dev.weft.internal.transport.tcp;

/**
 * Decides when the kernel gathers frames that a lane cannot, because their sender awaits each before the next. While such
 * writes come back to back, Nagle's algorithm is on. The lane's next turn ends that, and pushes out what waits.
 *
 * <p>Without a turn, what waits leaves with the peer's next acknowledgement, which Linux may delay by 40 ms. So the peer
 * is first asked to acknowledge promptly, and the algorithm stays off until that request has been transmitted.
 */
final class Gathering {
    /** Less than a write takes, so only a sender that does little else qualifies. */
    private static final long LONGEST_GAP_NANOS = 1_000;

    private static final int SHORTEST_RUN = 4;

    /** The lane's socket. */
    interface Output {
        /** Adds a frame that starts or ends prompt acknowledgements. Returns false if there is no room for it. */
        boolean requestPromptAcks(boolean wanted);

        /** Tells whether the latest request is on the wire. */
        boolean isRequestTransmitted();

        void setNagle(boolean on);
    }

    private final Output output;
    private long lastWrite;
    private int run;
    private boolean requested;
    private boolean on;

    Gathering(Output output) {
        this.output = output;
    }

    /** Returns whether a turn is needed after the write. */
    boolean beforeWrite(long nowNanos) {
        run = nowNanos - lastWrite <= LONGEST_GAP_NANOS ? Math.min(run + 1, SHORTEST_RUN) : 0;
        if (run < SHORTEST_RUN) {
            end();
            withdrawRequest();
        } else if (!requested) {
            requested = output.requestPromptAcks(true);
        } else if (!on && output.isRequestTransmitted()) {
            on = true;
            output.setNagle(true);
        }
        return on;
    }

    void afterWrite(long nowNanos) {
        lastWrite = nowNanos;
    }

    /** Spares the peer its prompt acknowledgements, unless bytes may still wait for one. It rides on another frame. */
    void withdrawRequest() {
        if (requested && !on) {
            requested = !output.requestPromptAcks(false);
        }
    }

    void end() {
        if (on) {
            on = false;
            output.setNagle(false);
        }
    }
}
