package dev.weft.internal.io;

/** A worker's clock, timers and sleep. Only {@link #wakeUp()} is for any thread. */
public interface EventLoop {
    /** A task that is due later. */
    interface Timer {
        /** Drops the task, if it has not run. */
        void cancel();
    }

    /** Reads a monotonic clock. */
    long nanoTime();

    /** Runs a task once, from a later {@link #poll()}. A delay of {@code Long.MAX_VALUE} means never. */
    Timer schedule(long delayNanos, Runnable task);

    /**
     * Serves ready descriptors and due timers, and returns zero if there were none. It is part of every progress call,
     * so it looks only now and then, but always after {@link #arm()}.
     */
    int poll();

    /** Tells whether polling can wait a little longer. If not, the next poll looks. */
    boolean canWait();

    /** Makes {@link #descriptor()} readable as soon as there is something to poll. Returns false if there is now. */
    boolean arm();

    /** Blocks after {@link #arm()} until there is something to poll, the thread is interrupted or the time is up. */
    void sleep(long timeoutNanos);

    /** Lets other threads have the processor, in a wait that spins. */
    void relax();

    int descriptor();

    /** Makes the descriptor readable until the next poll. It does nothing after {@link #close()}. */
    void wakeUp();

    void close();
}
