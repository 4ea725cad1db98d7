package dev.weft.internal.io.loop;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Resources;
import java.lang.ref.Reference;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What the event loops of all systems share: timers, the wake-up, offloaded work, and when to ask the system for events.
 *
 * <p>A shared-memory round trip takes less than one system call, so most polls only count down. The clock is read at
 * most every {@value #LONGEST_STRIDE} polls while they come fast, and the system is asked once in 50 microseconds unless
 * it had events.
 */
public abstract class SystemEventLoop implements EventLoop {
    protected static final long NEVER = Timers.NEVER;

    private static final long POLL_INTERVAL_NANOS = 50_000;
    private static final int LONGEST_STRIDE = 32;
    private static final int CONTINUATIONS_PER_POLL = 16;

    /** How long {@link #pollEagerly()} lasts. */
    private static final long EAGER_NANOS = 1_000_000;

    @SuppressWarnings("this-escape") // It only waits for this object to become unreachable.
    private final Resources resources = new Resources(this);

    private final Timers timers = new Timers();
    private final AtomicBoolean woken = new AtomicBoolean();
    private final Object closing = new Object();

    /** What follows the offloaded work that has finished. */
    private final Queue<Runnable> continuations = new ConcurrentLinkedQueue<>();

    private final long origin = System.nanoTime();
    private int countdown;
    private int stride = 1;
    private long lastClock;
    private long nextPoll;
    private long eagerUntil;
    private boolean closed;

    protected SystemEventLoop() {}

    /** Returns how many events the last sleep has fetched, if those are likely to be all that there are; or else 0. */
    protected abstract int eventsOfSleep();

    /** Serves the ready channels, calls {@link #onWokenUp()} after a wake-up, and returns the number of events. */
    protected abstract int serveEvents();

    /** Ends a sleep, from any thread. It is not called during or after {@link #release()}. */
    protected abstract void raiseWakeUp();

    /** Frees what the system has given. It is called once. */
    protected abstract void release();

    protected void onTimerStarted() {}

    /** Returns where transports record what they must give back if the worker is never closed. */
    public final Resources resources() {
        return resources;
    }

    @Override
    public final void pollSoon() {
        countdown = 0;
        nextPoll = 0;
    }

    @Override
    public final void pollEagerly() {
        eagerUntil = elapsed() + EAGER_NANOS;
        pollSoon();
    }

    @Override
    public final long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public final Timer newTimer(Runnable task) {
        return timers.new Entry(this, task);
    }

    @Override
    public final void offload(Runnable work, Runnable next) {
        HelperThreads.execute(() -> {
            work.run();
            continuations.add(next);
            wakeUp();
        });
    }

    @Override
    public final int poll() {
        return --countdown > 0 && !woken.get() ? 0 : pollByClock();
    }

    @Override
    public final boolean canWait() {
        if (elapsed() < nextPoll && !woken.get()) {
            return true;
        }
        countdown = 0;
        return false;
    }

    /** Reads the clock, adapts the stride to how fast polls come, and asks the system if the interval is over. */
    private int pollByClock() {
        long now = elapsed();
        stride = now - lastClock < POLL_INTERVAL_NANOS ? Math.min(2 * stride, LONGEST_STRIDE) : 1;
        countdown = stride;
        lastClock = now;
        if (closed || (now < nextPoll && !woken.get())) {
            return 0;
        }
        TimeSlice.onPoll();
        nextPoll = now + POLL_INTERVAL_NANOS;
        // Events come in runs on a busy worker, but the few that have ended a sleep are usually all.
        int ofSleep = eventsOfSleep();
        int served = serveEvents() + timers.run(now);
        if (served > ofSleep || now < eagerUntil) {
            pollSoon();
        }
        return served;
    }

    protected final boolean isWoken() {
        return woken.get();
    }

    /** Each continuation may make a system call or two, so a long queue is spread over several polls. */
    protected final void onWokenUp() {
        woken.set(false);
        for (int count = 0; !closed && !continuations.isEmpty(); count++) {
            if (count == CONTINUATIONS_PER_POLL) {
                wakeUp();
                return;
            }
            continuations.remove().run();
        }
    }

    /** Keeps the next poll from being skipped, and tells whether it has neither a wake-up nor a timer to serve now. */
    protected final boolean prepareToSleep() {
        pollSoon();
        return !closed && !woken.get() && timers.nextDeadline() > elapsed();
    }

    /** Returns when the next timer is due by {@link #elapsed()}, or {@link #NEVER}. */
    protected final long nextDeadline() {
        return timers.nextDeadline();
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // A hint is all that is wanted.
    public final void relax() {
        Thread.yield();
    }

    @Override
    public final void wakeUp() {
        if (!woken.getAndSet(true)) {
            try {
                synchronized (closing) {
                    if (!closed) {
                        raiseWakeUp();
                    }
                }
            } finally {
                Reference.reachabilityFence(this);
            }
        }
    }

    protected final boolean isClosed() {
        return closed;
    }

    @Override
    public final void close() {
        synchronized (closing) {
            if (closed) {
                return;
            }
            closed = true;
        }
        timers.clear();
        release();
    }

    /** Counts from this loop's creation, so that deadlines compare without overflow. */
    protected final long elapsed() {
        return System.nanoTime() - origin;
    }
}
