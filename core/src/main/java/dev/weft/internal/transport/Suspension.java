package dev.weft.internal.transport;

import org.jspecify.annotations.Nullable;

/** Remembers whom a {@linkplain Transport#suspend dozing} transport has to tell of new work. */
public final class Suspension {
    private @Nullable Runnable onWake;

    /** Begins if the transport is idle, and returns whether it is. */
    public boolean suspendIf(boolean idle, Runnable onWake) {
        if (idle) {
            this.onWake = onWake;
        }
        return idle;
    }

    /** Wakes the transport, if it dozes. */
    public void resume() {
        Runnable waker = onWake;
        if (waker != null) {
            onWake = null;
            waker.run();
        }
    }
}
