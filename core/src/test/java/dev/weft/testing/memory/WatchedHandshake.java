package dev.weft.testing.memory;

/** One end of a TLS handshake in a {@link World}. Its state is inferred from what it asks of its socket or lane, and its loop. */
public final class WatchedHandshake {
    /** An alert and a ChangeCipherSpec are shorter than this. */
    private static final int SHORTEST_FLIGHT = 32;

    /** What a handshake can be waiting for. */
    public enum State {
        BEFORE_FIRST_RECORD,
        STEPPING,
        OUTPUT_BLOCKED,
        BETWEEN_FLIGHTS,
        BEFORE_GREETING,
        /** It waits for others to the same address, and has no socket yet that could be watched. */
        THROTTLED
    }

    public final boolean isOnSocket;

    private final World world;
    private final SimulatedLoop loop;
    private final Runnable breaker;
    private boolean stepping;
    private boolean blocked;
    private boolean hasStepped;
    private boolean hasRead;
    private boolean isClient;
    private boolean hasAnswered;

    /** It is made just before its handshake starts. */
    WatchedHandshake(World world, SimulatedLoop loop, boolean isOnSocket, Runnable breaker) {
        this.isOnSocket = isOnSocket;
        this.world = world;
        this.loop = loop;
        this.breaker = breaker;
        loop.runningHandshake = this;
        world.handshakes.add(this);
    }

    public State state() {
        if (stepping) {
            return State.STEPPING;
        }
        if (blocked) {
            return State.OUTPUT_BLOCKED;
        }
        if (!hasStepped) {
            return State.BEFORE_FIRST_RECORD;
        }
        return isClient && hasAnswered ? State.BEFORE_GREETING : State.BETWEEN_FLIGHTS;
    }

    /** Resets its connection. */
    public void breakConnection() {
        world.losses.noteFatal(World.CONNECTION_MESSAGE);
        breaker.run();
    }

    void onStep(boolean starts) {
        isClient |= !hasRead;
        hasStepped = true;
        stepping = starts;
        loop.runningHandshake = this;
    }

    void onRead() {
        hasRead = true;
        loop.runningHandshake = this;
    }

    void onWrite(int length, boolean isTakenWhole) {
        hasAnswered |= hasRead && length >= SHORTEST_FLIGHT;
        blocked = !isTakenWhole;
    }

    void end() {
        world.handshakes.remove(this);
    }
}
