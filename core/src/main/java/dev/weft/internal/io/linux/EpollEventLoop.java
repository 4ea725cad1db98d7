package dev.weft.internal.io.linux;

import dev.weft.WeftException;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.loop.SystemEventLoop;
import dev.weft.internal.os.Epoll;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Signal;
import java.nio.channels.SelectableChannel;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One epoll instance for all of a worker's descriptors, with a timer and a wake-up among them. */
public final class EpollEventLoop extends SystemEventLoop {
    public static final int READABLE = Epoll.IN;
    public static final int WRITABLE = Epoll.OUT;

    /** The peer has ended its direction, though input may remain. */
    public static final int PEER_CLOSED = Epoll.READ_HANGUP;

    /** An error or a hang-up, which is reported with any interest. */
    public static final int BROKEN = Epoll.ERROR | Epoll.HANGUP;

    private static final long WAKE_TOKEN = -1;
    private static final long TIMER_TOKEN = -2;

    /** Serves a ready descriptor, from inside {@link #poll()}. It does not throw. */
    public interface Handler {
        void onReady(int events);
    }

    private final Epoll epoll;
    private final Signal wake;
    private final Signal timer;
    private final Resources.Entry own;
    private @Nullable EpollKey[] watches = new EpollKey[0];
    private int[] freeSlots = new int[0];
    private int freeCount;
    private int generation;
    private @Nullable EpollWaiter waiter;

    /** Is made for the first of the JDK's channels. */
    private @Nullable OuterSelector outer;

    /** How many events the last sleep has fetched for the next poll. */
    private int fetched;

    private long timerDeadline = NEVER;
    private boolean armed;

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
        own = resources().add(closer(epoll, wake, timer));
    }

    private static Runnable closer(Epoll epoll, Signal wake, Signal timer) {
        return () -> {
            wake.close();
            timer.close();
            epoll.close();
        };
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
    public Watch watch(SelectableChannel channel, IntConsumer handler) {
        if (outer == null) {
            outer = new OuterSelector(this);
        }
        return outer.selector.watch(channel, handler);
    }

    @Override
    protected int eventsOfSleep() {
        return (fetched < Epoll.CAPACITY ? fetched : 0) + (outer == null ? 0 : outer.selector.fetched());
    }

    @Override
    protected int serveEvents() {
        armed = false;
        int count = fetched > 0 ? fetched : epoll.collect(0);
        fetched = 0;
        serveDescriptors(count);
        return outer == null ? count : count + outer.serve();
    }

    private void serveDescriptors(int count) {
        for (int index = 0; index < count && !isClosed(); index++) {
            long token = epoll.token(index);
            if (token == WAKE_TOKEN) {
                // Clear the eventfd before the flag. Otherwise a wake-up between the two would be erased with the
                // flag left set, and no later wake-up would write the eventfd.
                wake.clear();
                onWokenUp();
            } else if (token == TIMER_TOKEN) {
                timer.clear();
                timerDeadline = NEVER;
            } else {
                EpollKey watch = watches[(int) token];
                if (watch != null && watch.token == token) {
                    watch.report(epoll.events(index));
                }
            }
        }
    }

    @Override
    public boolean arm() {
        if (outer != null && outer.selector.isWatching()) {
            throw new IllegalStateException("the descriptor does not show the events of the channels that this worker"
                    + " watches, so sleep in awaitProgress");
        }
        return armForSleep() && (outer == null || !outer.selector.needsSelection()) && epoll.await(0) <= 0;
    }

    @Override
    public boolean armForSleep() {
        fetched = 0;
        if (!prepareToSleep()) {
            return false;
        }
        armed = true;
        setTimer();
        return true;
    }

    @Override
    public void sleep(long timeoutNanos) {
        if (isClosed() || timeoutNanos <= 0) {
            return;
        }
        if (outer != null && outer.selector.needsSelection()) {
            outer.selector.sleep(timeoutNanos);
        } else {
            if (waiter == null) {
                waiter = new EpollWaiter(epoll, this);
            }
            fetched = waiter.sleep(timeoutNanos);
        }
        pollSoon();
    }

    @Override
    public int descriptor() {
        return epoll.descriptor();
    }

    @Override
    protected void raiseWakeUp() {
        wake.raise();
    }

    @Override
    protected void release() {
        if (outer != null) {
            outer.close();
        }
        if (waiter != null) {
            waiter.close();
        }

        Arrays.fill(watches, null);
        own.release();
    }

    @Override
    protected void onTimerStarted() {
        if (armed && !isClosed()) {
            setTimer();
        }
    }

    void modify(EpollKey watch, int mask) {
        if (!isClosed()) {
            epoll.modify(watch.descriptor, mask, watch.token);
        }
    }

    void suspend(EpollKey watch) {
        if (!isClosed()) {
            epoll.remove(watch.descriptor);
        }
    }

    int restore(EpollKey watch, int events) {
        return isClosed() ? 0 : epoll.add(watch.descriptor, events, watch.token);
    }

    void remove(EpollKey watch) {
        if (!isClosed()) {
            epoll.remove(watch.descriptor);
            watches[(int) watch.token] = null;
            freeSlots[freeCount++] = (int) watch.token;
        }
    }

    private void setTimer() {
        long deadline = nextDeadline();
        if (deadline != timerDeadline) {
            timerDeadline = deadline;
            timer.raiseAfter(deadline == NEVER ? 0 : Math.max(1, deadline - elapsed()));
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
