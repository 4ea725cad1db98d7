package dev.weft.internal.io;

import java.nio.channels.SelectableChannel;
import java.util.function.IntConsumer;

/**
 * A worker's clock and timers, the readiness of its {@linkplain ByteChannel channels}, and its sleep. Only {@link
 * #wakeUp()} may be called from any thread.
 */
public interface EventLoop {
    /** A task that can be scheduled again and again without allocating. It runs from inside {@link #poll()}. */
    interface Timer {
        /** Makes the task due after this delay, replacing any earlier start. {@code Long.MAX_VALUE} means never. */
        void start(long delayNanos);

        boolean isPending();

        void cancel();
    }

    /** An interest in one of the JDK's channels, by the operations of a {@link java.nio.channels.SelectionKey}. */
    interface Watch {
        /** Does nothing once the channel is closed. */
        void setInterest(int operations);

        /** Ends all reports. Twice is harmless. */
        void cancel();
    }

    /** Reads a monotonic clock. */
    long nanoTime();

    /** Returns a timer that has not been started. */
    Timer newTimer(Runnable task);

    /** Returns a new timer that has been {@linkplain Timer#start started}. */
    default Timer schedule(long delayNanos, Runnable task) {
        Timer timer = newTimer(task);
        timer.start(delayNanos);
        return timer;
    }

    /**
     * Serves ready channels and due timers, and returns zero if there were none. Every progress call polls, so to save
     * system calls a loop may skip most polls. It never skips the one after {@link #arm()} or {@link #pollSoon()}.
     */
    int poll();

    /**
     * Runs work that is too slow for the worker's thread on another, and then {@code next} from inside {@link #poll()}, unless
     * the loop has closed. The work must not throw.
     */
    void offload(Runnable work, Runnable next);

    /** Keeps the next poll from being skipped, because an event is expected. */
    default void pollSoon() {}

    /** Keeps every poll from being skipped for about a millisecond, for a channel that is busy and that nothing else polls. */
    default void pollEagerly() {}

    /**
     * Passes the ready operations of a non-blocking channel to a handler, from inside {@link #poll()}. At first there is no
     * interest.
     *
     * @throws dev.weft.WeftException if the system refuses
     */
    default Watch watch(SelectableChannel channel, IntConsumer handler) {
        throw new UnsupportedOperationException("this event loop cannot watch the JDK's channels");
    }

    /** Tells whether the caller may put off polling a little longer. If not, the next poll is not skipped. */
    boolean canWait();

    /**
     * Prepares to sleep, so that any later event wakes the sleeper. Returns false if there is something to poll now.
     */
    boolean arm();

    /** As {@link #arm()}, but it need not look for events, because a {@link #sleep} follows, which they end at once. */
    default boolean armForSleep() {
        return arm();
    }

    /** Blocks after {@link #arm()} until there is something to poll, the thread is interrupted or the time is up. */
    void sleep(long timeoutNanos);

    /** Lets other threads have the processor, in a wait that spins. */
    void relax();

    /** Returns what {@code Worker.descriptor()} gives to the user: it is readable whenever a sleep would end. */
    default int descriptor() {
        throw new UnsupportedOperationException("this event loop has no descriptor");
    }

    /** Ends a sleep, or prevents the next one until a poll. It does nothing after {@link #close()}. */
    void wakeUp();

    void close();
}
