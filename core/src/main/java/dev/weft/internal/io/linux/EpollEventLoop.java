package dev.weft.internal.io.linux;

import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Resources;
import dev.weft.internal.os.Epoll;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Signal;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One epoll instance for all of a worker's descriptors, with its timers and its wake-up.
 *
 * <p>A shared-memory round trip takes less than one system call, so most polls only count down. The clock is read at
 * most every {@value #LONGEST_STRIDE} polls while they come fast, and {@code epoll_wait} is called once in 50
 * microseconds unless it found events.
 */
public final class EpollEventLoop implements EventLoop {
    public static final int READABLE = Epoll.IN;
    public static final int WRITABLE = Epoll.OUT;

    /** The peer has ended its direction, though input may remain. */
    public static final int PEER_CLOSED = Epoll.READ_HANGUP;

    /** An error or a hang-up, which is reported with any interest. */
    public static final int BROKEN = Epoll.ERROR | Epoll.HANGUP;

    private static final long POLL_INTERVAL_NANOS = 50_000;
    private static final int LONGEST_STRIDE = 32;
    private static final int CONTINUATIONS_PER_POLL = 16;
    private static final long WAKE_TOKEN = -1;
    private static final long TIMER_TOKEN = -2;

    /** Serves a ready descriptor, from inside {@link #poll()}. It does not throw. */
    public interface Handler {
        void onReady(int events);
    }

    private final Epoll epoll;
    private final Signal wake;
    private final Signal timer;
    private final Resources resources = new Resources(this);

    private final Resources.Entry own;
    private final Timers timers = new Timers();
    private final AtomicBoolean woken = new AtomicBoolean();
    private final Object closing = new Object();

    /** What follows the offloaded work that has finished. */
    private final Queue<Runnable> continuations = new ConcurrentLinkedQueue<>();

    private final long origin = System.nanoTime();
    private @Nullable EpollKey[] watches = new EpollKey[0];
    private int[] freeSlots = new int[0];
    private int freeCount;
    private int generation;
    private @Nullable EpollWaiter waiter;
    /** How many events the last sleep has fetched for the next poll. */
    private int fetched;

    private int countdown;
    private int stride = 1;
    private long lastClock;
    private long nextPoll;
    private long timerDeadline = Timers.NEVER;
    private boolean armed;
    private boolean closed;

    /**
     * Creates one, which takes three descriptors.
     *
     * @throws WeftException if the process is out of descriptors
     */
    public EpollEventLoop() {
        Epoll events = new Epoll();
        Signal first = null;
        Signal second = null;
        try {
            first = Signal.event();
            second = Signal.timer();
            check(events.add(first.descriptor(), READABLE, WAKE_TOKEN));
            check(events.add(second.descriptor(), READABLE, TIMER_TOKEN));
        } catch (WeftException failure) {
            if (first != null) {
                first.close();
            }
            if (second != null) {
                second.close();
            }
            events.close();
            throw failure;
        }
        epoll = events;
        wake = first;
        timer = second;
        own = resources.add(release(epoll, wake, timer));
    }

    private static Runnable release(Epoll epoll, Signal wake, Signal timer) {
        return () -> {
            wake.close();
            timer.close();
            epoll.close();
        };
    }

    /** Returns where transports record what they must give back if the worker is never closed. */
    public Resources resources() {
        return resources;
    }

    /**
     * Starts reporting a descriptor's events.
     *
     * @throws WeftException if the kernel refuses; the descriptor stays the caller's
     */
    public EpollKey watch(int descriptor, int events, Handler handler) {
        if (freeCount == 0) {
            grow();
        }
        int slot = freeSlots[freeCount - 1];
        generation = (generation + 1) & Integer.MAX_VALUE;
        long token = (long) generation << Integer.SIZE | slot;
        check(epoll.add(descriptor, EpollKey.mask(events), token));
        freeCount--;
        EpollKey watch = new EpollKey(this, descriptor, token, events, handler);
        watches[slot] = watch;
        return watch;
    }

    @Override
    public void pollSoon() {
        countdown = 0;
        nextPoll = 0;
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public Timer newTimer(Runnable task) {
        return timers.new Entry(this, task);
    }

    @Override
    public void offload(Runnable work, Runnable next) {
        HelperThreads.execute(() -> {
            work.run();
            continuations.add(next);
            wakeUp();
        });
    }

    @Override
    public int poll() {
        return --countdown > 0 && !woken.get() ? 0 : pollByClock();
    }

    @Override
    public boolean canWait() {
        if (elapsed() < nextPoll && !woken.get()) {
            return true;
        }
        countdown = 0;
        return false;
    }

    /** Reads the clock, adapts the stride to how fast polls come, and asks the kernel if the interval is over. */
    private int pollByClock() {
        long now = elapsed();
        stride = now - lastClock < POLL_INTERVAL_NANOS ? Math.min(2 * stride, LONGEST_STRIDE) : 1;
        countdown = stride;
        lastClock = now;
        if (closed || (now < nextPoll && !woken.get())) {
            return 0;
        }
        TimeSlice.onPoll();
        armed = false;
        nextPoll = now + POLL_INTERVAL_NANOS;
        int count = fetched > 0 ? fetched : epoll.collect(0);
        // Events come in runs on a busy worker, but the few that have ended a sleep are usually all.
        int ofSleep = fetched < Epoll.CAPACITY ? fetched : 0;
        fetched = 0;
        serveDescriptors(count);
        int served = count + timers.run(now);
        if (served > ofSleep) {
            pollSoon();
        }
        return served;
    }

    private void serveDescriptors(int count) {
        for (int index = 0; index < count && !closed; index++) {
            long token = epoll.token(index);
            if (token == WAKE_TOKEN) {
                // Clear the eventfd before the flag. Otherwise a wake-up between the two would be erased with the
                // flag left set, and no later wake-up would write the eventfd.
                wake.clear();
                woken.set(false);
                runContinuations();
            } else if (token == TIMER_TOKEN) {
                timer.clear();
                timerDeadline = Timers.NEVER;
            } else {
                EpollKey watch = watches[(int) token];
                if (watch != null && watch.token == token) {
                    watch.report(epoll.events(index));
                }
            }
        }
    }

    /** Each may make a system call or two, so a long queue is spread over several polls. */
    private void runContinuations() {
        for (int count = 0; !closed && !continuations.isEmpty(); count++) {
            if (count == CONTINUATIONS_PER_POLL) {
                wakeUp();
                return;
            }
            continuations.remove().run();
        }
    }

    @Override
    public boolean arm() {
        return armForSleep() && epoll.await(0) <= 0;
    }

    @Override
    public boolean armForSleep() {
        pollSoon();
        fetched = 0;
        if (closed || woken.get() || timers.nextDeadline() <= elapsed()) {
            return false;
        }
        armed = true;
        setTimer();
        return true;
    }

    @Override
    public void sleep(long timeoutNanos) {
        if (closed || timeoutNanos <= 0) {
            return;
        }
        if (waiter == null) {
            waiter = new EpollWaiter(epoll, this);
        }
        fetched = waiter.sleep(timeoutNanos);
        pollSoon();
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // A hint is all that is wanted.
    public void relax() {
        Thread.yield();
    }

    @Override
    public int descriptor() {
        return epoll.descriptor();
    }

    @Override
    public void wakeUp() {
        if (!woken.getAndSet(true)) {
            try {
                synchronized (closing) {
                    if (!closed) {
                        wake.raise();
                    }
                }
            } finally {
                Reference.reachabilityFence(this);
            }
        }
    }

    @Override
    public void close() {
        synchronized (closing) {
            if (closed) {
                return;
            }
            closed = true;
        }
        if (waiter != null) {
            waiter.close();
        }
        timers.clear();
        Arrays.fill(watches, null);
        own.release();
    }

    /** Counts from this loop's creation, so that deadlines compare without overflow. */
    long elapsed() {
        return System.nanoTime() - origin;
    }

    void onTimerStarted() {
        if (armed && !closed) {
            setTimer();
        }
    }

    void modify(EpollKey watch, int mask) {
        if (!closed) {
            epoll.modify(watch.descriptor, mask, watch.token);
        }
    }

    void suspend(EpollKey watch) {
        if (!closed) {
            epoll.remove(watch.descriptor);
        }
    }

    int restore(EpollKey watch, int events) {
        return closed ? 0 : epoll.add(watch.descriptor, events, watch.token);
    }

    void remove(EpollKey watch) {
        if (!closed) {
            epoll.remove(watch.descriptor);
            watches[(int) watch.token] = null;
            freeSlots[freeCount++] = (int) watch.token;
        }
    }

    private void setTimer() {
        long deadline = timers.nextDeadline();
        if (deadline != timerDeadline) {
            timerDeadline = deadline;
            timer.raiseAfter(deadline == Timers.NEVER ? 0 : Math.max(1, deadline - elapsed()));
        }
    }

    private void grow() {
        int used = watches.length;
        watches = Arrays.copyOf(watches, Math.max(8, 2 * used));
        freeSlots = new int[watches.length];
        for (int slot = watches.length - 1; slot >= used; slot--) {
            freeSlots[freeCount++] = slot;
        }
    }

    private static void check(int result) {
        if (result < 0) {
            String limit = result == -Errno.ENOSPC ? " (see the sysctl fs.epoll.max_user_watches)" : "";
            throw new WeftException(Errno.status("cannot watch a descriptor" + limit, result));
        }
    }
}
