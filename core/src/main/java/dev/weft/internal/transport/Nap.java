package dev.weft.internal.transport;

import org.jspecify.annotations.Nullable;

/** Remembers whom a {@linkplain Transport#doze dozing} transport has to tell of new work. */
public final class Nap {
    private @Nullable Runnable onWake;

    /** Returns true, so that it can end the condition for dozing. */
    public boolean begin(Runnable onWake) {
        this.onWake = onWake;
        return true;
    }

    /** Wakes the transport, if it dozes. */
    public void end() {
        Runnable waker = onWake;
        if (waker != null) {
            onWake = null;
            waker.run();
        }
    }
}
