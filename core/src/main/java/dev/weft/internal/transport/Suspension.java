package dev.weft.internal.transport;

import org.jspecify.annotations.Nullable;

/** Keeps the task that a {@linkplain Transport#suspend suspended} transport runs when it has work again. */
public final class Suspension {
    private @Nullable Runnable onResume;

    /** Suspends the transport if it is idle, and returns whether it is. */
    public boolean suspendIf(boolean idle, Runnable onResume) {
        if (idle) {
            this.onResume = onResume;
        }
        return idle;
    }

    /** Has the transport polled again, if it is suspended. */
    public void resume() {
        Runnable task = onResume;
        if (task != null) {
            onResume = null;
            task.run();
        }
    }
}
