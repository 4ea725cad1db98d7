package dev.weft.internal.io.loop;

import dev.weft.internal.io.EventLoop;

/**
 * Accepts connections on a listening socket. When the process is out of descriptors the socket stays readable, so it pauses
 * between attempts, and the connections wait in the backlog.
 */
public abstract class AcceptLoop {
    private static final int BATCH = 32;
    private static final long BACKOFF_NANOS = 100_000_000;

    private final EventLoop.Timer backoff;
    private boolean stalled;
    private boolean closed;

    @SuppressWarnings("this-escape") // The timer has not been started.
    protected AcceptLoop(EventLoop loop) {
        backoff = loop.newTimer(() -> setWatched(true));
    }

    /** Tells whether another connection can be taken now. */
    protected abstract boolean hasRoom();

    /** Accepts and hands on one connection, or calls {@link #stall}. Returns false if none was waiting. */
    protected abstract boolean acceptOne();

    /** Is told why nothing can be accepted for now, once each time that begins. */
    protected abstract void onStalled(String reason);

    protected abstract void setWatched(boolean watched);

    protected abstract void closeSocket();

    protected final void acceptSome() {
        for (int count = 0; count < BATCH && !closed && !backoff.isPending(); count++) {
            if (!hasRoom()) {
                rest();
            } else if (!acceptOne()) {
                stalled = false;
                return;
            }
        }
    }

    protected final void stall(String reason) {
        rest();
        if (!stalled) {
            stalled = true;
            onStalled(reason);
        }
    }

    /** Leaves connections in the backlog for a moment. */
    public final void rest() {
        if (!closed) {
            setWatched(false);
            backoff.start(BACKOFF_NANOS);
        }
    }

    /** Closes the listening socket. Closing twice is harmless. */
    public final void close() {
        if (!closed) {
            closed = true;
            backoff.cancel();
            closeSocket();
        }
    }
}
